/** Its missing entries at the end are 0. */
export type Vector = readonly number[];

export function dot(a: Vector, b: Vector): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
}

/** A small symmetric matrix that is changed in place. A general library is too slow for every report of every robot. */
export class Covariance {
  readonly #size: number;
  readonly #values: number[];

  private constructor(size: number, values: number[]) {
    this.#size = size;
    this.#values = values;
  }

  /** Of independent errors with these standard deviations. */
  static of(deviations: Vector): Covariance {
    const rows = deviations.map((deviation, row) =>
      deviations.map((_, column) => (column === row ? deviation ** 2 : 0)),
    );
    return new Covariance(deviations.length, rows.flat());
  }

  at(row: number, column: number): number {
    return this.#values[row * this.#size + column] ?? 0;
  }

  copy(): Covariance {
    return new Covariance(this.#size, this.#values.slice());
  }

  times(vector: Vector): Vector {
    const product = [];
    for (let row = 0; row < this.#size; row++) product.push(this.#rowTimes(row, vector));
    return product;
  }

  /** Adds an independent error to one variable. */
  addNoise(index: number, deviation: number): void {
    this.#set(index, index, this.at(index, index) + deviation ** 2);
  }

  /** Adds a multiple of a vector's product with itself. */
  addOuter(vector: Vector, factor = 1): void {
    for (let row = 0; row < vector.length; row++) {
      const scaled = (vector[row] ?? 0) * factor;
      for (let column = 0; column <= row; column++)
        this.#set(row, column, this.at(row, column) + scaled * (vector[column] ?? 0));
    }
  }

  /** One variable becomes this weighted sum of all of them. */
  mix(index: number, weights: Vector): void {
    const shared = this.times(weights);
    for (let column = 0; column < this.#size; column++) this.#set(index, column, shared[column] ?? 0);
    this.#set(index, index, dot(weights, shared));
  }

  /** The first variables get their errors from `other`, independent of the rest. */
  replaceFirst(count: number, other: Covariance): void {
    for (let row = 0; row < count; row++) {
      for (let column = 0; column < this.#size; column++)
        this.#set(row, column, column < count ? other.at(row, column) : 0);
    }
  }

  #rowTimes(row: number, vector: Vector): number {
    let sum = 0;
    for (let column = 0; column < vector.length; column++)
      sum += this.at(row, column) * (vector[column] ?? 0);
    return sum;
  }

  #set(row: number, column: number, value: number): void {
    this.#values[row * this.#size + column] = this.#values[column * this.#size + row] = value;
  }
}
