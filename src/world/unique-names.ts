export class UniqueNames {
  readonly #uses = new Map<string, number>();

  /** This name, with a number after it if it is taken. */
  claim(wanted: string): string {
    let name = wanted;
    for (let count = this.#uses.get(name); count !== undefined; count = this.#uses.get(name)) {
      this.#uses.set(name, count + 1);
      name = `${name}-${count + 1}`;
    }
    this.#uses.set(name, 1);
    return name;
  }
}
