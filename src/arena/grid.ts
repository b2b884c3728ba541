import type { Body } from './body.js';
import type { ReusableList } from './reusable-list.js';

/** About the reach of a robot's sensors, so that a search covers few cells and finds few strangers. */
const CELL_SIZE = 40;
const MOST_CELLS_ACROSS = 1024;
/** A body that covers more is offered to every search instead, which bounds the grid's memory. */
const MOST_CELLS_PER_BODY = 256;

/** A uniform grid over the arena. Each cell is a linked list threaded through shared arrays. */
export class Grid {
  private readonly cellsPerCm: number;
  private readonly columns: number;
  private readonly rows: number;
  /** Entries count from 1, so that 0 can mean none. */
  private readonly firstEntry: Int32Array;
  private readonly nextEntry: number[] = [0];
  private readonly cellOfEntry: number[] = [0];
  private readonly bodyOfEntry: (Body | undefined)[] = [undefined];
  private entries = 0;
  private searches = 0;

  constructor(width: number, height: number) {
    this.cellsPerCm = Math.min(1 / CELL_SIZE, MOST_CELLS_ACROSS / Math.max(width, height));
    this.columns = Math.ceil(width * this.cellsPerCm);
    this.rows = Math.ceil(height * this.cellsPerCm);
    // One more cell, as if at the start of a further row, holds the oversized bodies.
    this.firstEntry = new Int32Array(this.columns * this.rows + 1);
  }

  /** Forgets what it held, and files these bodies where they are now. */
  file(bodies: readonly Body[]): void {
    const { columns, rows, firstEntry, nextEntry, cellOfEntry, bodyOfEntry } = this;
    for (let entry = this.entries; entry > 0; entry--) firstEntry[cellOfEntry[entry] ?? 0] = 0;
    let entry = 0;
    for (let index = 0; index < bodies.length; index++) {
      const body = bodies[index];
      if (body === undefined) break;
      body.filedX = body.x;
      body.filedY = body.y;
      // One that can turn needs room for any angle.
      const halfWidth = body.mobility === 'fixed' ? body.extent(1, 0) : body.shape.radius;
      const halfHeight = body.mobility === 'fixed' ? body.extent(0, 1) : body.shape.radius;
      let left = this.cellAt(body.x - halfWidth, columns);
      let right = this.cellAt(body.x + halfWidth, columns);
      let bottom = this.cellAt(body.y - halfHeight, rows);
      let top = this.cellAt(body.y + halfHeight, rows);
      if ((right - left + 1) * (top - bottom + 1) > MOST_CELLS_PER_BODY) {
        bottom = top = rows;
        left = right = 0;
      }
      for (let row = bottom; row <= top; row++) {
        for (let cell = row * columns + left; cell <= row * columns + right; cell++) {
          nextEntry[++entry] = firstEntry[cell] ?? 0;
          cellOfEntry[entry] = cell;
          bodyOfEntry[entry] = body;
          firstEntry[cell] = entry;
        }
      }
    }
    this.entries = entry;
  }

  /**
   * Adds the other bodies whose bounding circles came within `reach` of this one's origin, all as they were
   * filed, until the list holds `most`.
   */
  search(centre: Body, reach: number, most: number, found: ReusableList<Body>): void {
    if (this.entries === 0) return;
    // The mark wraps, so as to stay a small integer.
    const search = (this.searches = (this.searches + 1) & 0x3fffffff || 1);
    const left = this.cellAt(centre.filedX - reach, this.columns);
    const right = this.cellAt(centre.filedX + reach, this.columns);
    const top = this.cellAt(centre.filedY + reach, this.rows);
    // Each row of the block, and then the cell of the oversized.
    for (let row = this.cellAt(centre.filedY - reach, this.rows); row <= top + 1; row++) {
      const first = row <= top ? row * this.columns + left : this.rows * this.columns;
      const last = row <= top ? first + right - left : first;
      for (let cell = first; cell <= last; cell++) {
        for (let entry = this.firstEntry[cell] ?? 0; entry > 0; entry = this.nextEntry[entry] ?? 0) {
          const body = this.bodyOfEntry[entry];
          if (body === undefined || body.lastSearch === search) continue;
          body.lastSearch = search;
          const dx = body.filedX - centre.filedX;
          const dy = body.filedY - centre.filedY;
          const limit = reach + body.shape.radius;
          // As `addIf` does.
          found.items[found.count] = body;
          found.count += dx * dx + dy * dy <= limit * limit && body !== centre ? 1 : 0;
          if (found.count >= most) return;
        }
      }
    }
  }

  /** What lies outside the arena belongs to the nearest cell. */
  private cellAt(coordinate: number, cells: number): number {
    return Math.max(0, Math.min(cells - 1, coordinate * this.cellsPerCm)) | 0;
  }
}
