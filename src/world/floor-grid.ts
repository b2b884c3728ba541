import type { Point } from '../geometry/pose.js';
import { clamp } from '../support/numbers.js';
import type { Bounds } from './zones.js';

const MOST_CELLS_A_SIDE = 64;
const SMALLEST_CELL = 2;

export interface Cell<Item> extends Point {
  readonly items: Item[];
}

/** The floor in square cells, each with a list. What lies outside the arena counts for the nearest cell. */
export class FloorGrid<Item> {
  readonly cellSize: number;
  readonly #columns: number;
  readonly #rows: number;
  readonly #cells: (Cell<Item> | undefined)[];

  constructor(width: number, height: number) {
    this.cellSize = Math.max(SMALLEST_CELL, width / MOST_CELLS_A_SIDE, height / MOST_CELLS_A_SIDE);
    this.#columns = Math.ceil(width / this.cellSize);
    this.#rows = Math.ceil(height / this.cellSize);
    this.#cells = new Array<undefined>(this.#columns * this.#rows).fill(undefined);
  }

  itemsAt(x: number, y: number): readonly Item[] | undefined {
    return this.#cells[this.#row(y) * this.#columns + this.#column(x)]?.items;
  }

  /** Each is placed by its centre. */
  cellsIn({ left, bottom, right, top }: Bounds): Cell<Item>[] {
    const cells: Cell<Item>[] = [];
    for (let row = this.#row(bottom); row <= this.#row(top); row++) {
      for (let column = this.#column(left); column <= this.#column(right); column++) {
        const [x, y] = [(column + 0.5) * this.cellSize, (row + 0.5) * this.cellSize];
        cells.push((this.#cells[row * this.#columns + column] ??= { x, y, items: [] }));
      }
    }
    return cells;
  }

  #column(x: number): number {
    return clamp(Math.floor(x / this.cellSize), 0, this.#columns - 1);
  }

  #row(y: number): number {
    return clamp(Math.floor(y / this.cellSize), 0, this.#rows - 1);
  }
}
