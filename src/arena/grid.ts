import type { Body } from './body.js';
import type { ReusableList } from './reusable-list.js';

/** About the reach of a robot's sensors, so that a search covers few cells and finds few strangers. */
const CELL_SIZE = 40;
const MOST_CELLS_ACROSS = 1024;
/** A body that covers more is offered to every search instead, which bounds the grid's memory. */
const MOST_CELLS_PER_BODY = 256;

/** A uniform grid over the arena. Each cell is a linked list threaded through shared arrays. */
export class Grid {
  readonly #cellsPerCm: number;
  readonly #columns: number;
  readonly #rows: number;
  /** Entries count from 1, so that 0 can mean none. */
  readonly #firstEntry: Int32Array;
  readonly #nextEntry: number[] = [0];
  readonly #cellOfEntry: number[] = [0];
  readonly #bodyOfEntry: (Body | undefined)[] = [undefined];
  #entries = 0;
  #searches = 0;

  constructor(width: number, height: number) {
    this.#cellsPerCm = Math.min(1 / CELL_SIZE, MOST_CELLS_ACROSS / Math.max(width, height));
    this.#columns = Math.ceil(width * this.#cellsPerCm);
    this.#rows = Math.ceil(height * this.#cellsPerCm);
    // One more cell, as if at the start of a further row, holds the oversized bodies.
    this.#firstEntry = new Int32Array(this.#columns * this.#rows + 1);
  }

  clear(): void {
    for (; this.#entries > 0; this.#entries--) this.#firstEntry[this.#cellOfEntry[this.#entries] ?? 0] = 0;
  }

  /** Files a body where it is now. */
  insert(body: Body, halfWidth: number, halfHeight: number): void {
    const columns = this.#columns;
    body.filedX = body.x;
    body.filedY = body.y;
    let left = this.#cellAt(body.x - halfWidth, columns);
    let right = this.#cellAt(body.x + halfWidth, columns);
    let bottom = this.#cellAt(body.y - halfHeight, this.#rows);
    let top = this.#cellAt(body.y + halfHeight, this.#rows);
    if ((right - left + 1) * (top - bottom + 1) > MOST_CELLS_PER_BODY) {
      bottom = top = this.#rows;
      left = right = 0;
    }
    for (let row = bottom; row <= top; row++) {
      for (let cell = row * columns + left; cell <= row * columns + right; cell++) {
        const entry = ++this.#entries;
        this.#nextEntry[entry] = this.#firstEntry[cell] ?? 0;
        this.#cellOfEntry[entry] = cell;
        this.#bodyOfEntry[entry] = body;
        this.#firstEntry[cell] = entry;
      }
    }
  }

  /**
   * Adds the other bodies whose bounding circles came within `reach` of this one's origin, all as they were
   * filed, until the list holds `most`.
   */
  search(centre: Body, reach: number, most: number, found: ReusableList<Body>): void {
    if (this.#entries === 0) return;
    // The mark wraps, so as to stay a small integer.
    const search = (this.#searches = (this.#searches + 1) & 0x3fffffff || 1);
    const left = this.#cellAt(centre.filedX - reach, this.#columns);
    const right = this.#cellAt(centre.filedX + reach, this.#columns);
    const top = this.#cellAt(centre.filedY + reach, this.#rows);
    // Each row of the block, and then the cell of the oversized.
    for (let row = this.#cellAt(centre.filedY - reach, this.#rows); row <= top + 1; row++) {
      const first = row <= top ? row * this.#columns + left : this.#rows * this.#columns;
      const last = row <= top ? first + right - left : first;
      for (let cell = first; cell <= last; cell++) {
        for (let entry = this.#firstEntry[cell] ?? 0; entry > 0; entry = this.#nextEntry[entry] ?? 0) {
          const body = this.#bodyOfEntry[entry];
          if (body === undefined || body.lastSearch === search) continue;
          body.lastSearch = search;
          const dx = body.filedX - centre.filedX;
          const dy = body.filedY - centre.filedY;
          const limit = reach + body.shape.radius;
          found.addIf(body, dx * dx + dy * dy <= limit * limit && body !== centre);
          if (found.count >= most) return;
        }
      }
    }
  }

  /** What lies outside the arena belongs to the nearest cell. */
  #cellAt(coordinate: number, cells: number): number {
    return Math.max(0, Math.min(cells - 1, coordinate * this.#cellsPerCm)) | 0;
  }
}
