import type { Body } from './body.js';

/** About the reach of a robot's sensors, so that a search covers few cells and finds few strangers. */
const CELL_SIZE = 40;
const MOST_CELLS_ACROSS = 1024;
/** A body that covers more is offered to every search instead, which bounds the grid's memory. */
const MOST_CELLS_PER_BODY = 256;

/** A list that keeps its storage from one use to the next. Items from `count` on are stale. */
export class BodyList {
  readonly items: Body[] = [];
  count = 0;

  add(body: Body): void {
    this.items[this.count++] = body;
  }

  toArray(): Body[] {
    return this.items.slice(0, this.count);
  }
}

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
  #oversized: Body[] = [];
  #searches = 0;

  constructor(width: number, height: number) {
    this.#cellsPerCm = Math.min(1 / CELL_SIZE, MOST_CELLS_ACROSS / Math.max(width, height));
    this.#columns = Math.ceil(width * this.#cellsPerCm);
    this.#rows = Math.ceil(height * this.#cellsPerCm);
    this.#firstEntry = new Int32Array(this.#columns * this.#rows);
  }

  clear(): void {
    for (; this.#entries > 0; this.#entries--) this.#firstEntry[this.#cellOfEntry[this.#entries] ?? 0] = 0;
    this.#oversized = [];
  }

  insert(body: Body, halfWidth: number, halfHeight: number): void {
    const left = this.#cellAt(body.x - halfWidth, this.#columns);
    const right = this.#cellAt(body.x + halfWidth, this.#columns);
    const bottom = this.#cellAt(body.y - halfHeight, this.#rows);
    const top = this.#cellAt(body.y + halfHeight, this.#rows);
    if ((right - left + 1) * (top - bottom + 1) > MOST_CELLS_PER_BODY) {
      this.#oversized.push(body);
      return;
    }
    for (let row = bottom; row <= top; row++) {
      for (let cell = row * this.#columns + left; cell <= row * this.#columns + right; cell++) {
        const entry = ++this.#entries;
        this.#nextEntry[entry] = this.#firstEntry[cell] ?? 0;
        this.#cellOfEntry[entry] = cell;
        this.#bodyOfEntry[entry] = body;
        this.#firstEntry[cell] = entry;
      }
    }
  }

  /** Adds the other bodies whose bounding circles come within `reach` of this one's origin. */
  search(centre: Body, reach: number, slack: number, found: BodyList): void {
    for (const body of this.#oversized) if (isWithin(body, centre, reach)) found.add(body);
    if (this.#entries === 0) return;

    const search = (this.#searches = (this.#searches + 1) & 0x3fffffff || 1);
    const left = this.#cellAt(centre.x - reach - slack, this.#columns);
    const right = this.#cellAt(centre.x + reach + slack, this.#columns);
    const top = this.#cellAt(centre.y + reach + slack, this.#rows);
    for (let row = this.#cellAt(centre.y - reach - slack, this.#rows); row <= top; row++) {
      for (let cell = row * this.#columns + left; cell <= row * this.#columns + right; cell++) {
        for (let entry = this.#firstEntry[cell] ?? 0; entry > 0; entry = this.#nextEntry[entry] ?? 0) {
          const body = this.#bodyOfEntry[entry];
          if (!body || body.lastSearch === search) continue;
          body.lastSearch = search;
          if (isWithin(body, centre, reach)) found.add(body);
        }
      }
    }
  }

  /** What lies outside the arena belongs to the nearest cell. */
  #cellAt(coordinate: number, cells: number): number {
    return Math.max(0, Math.min(cells - 1, coordinate * this.#cellsPerCm)) | 0;
  }
}

function isWithin(body: Body, centre: Body, reach: number): boolean {
  const distanceSquared = (body.x - centre.x) ** 2 + (body.y - centre.y) ** 2;
  return body !== centre && distanceSquared <= (reach + body.shape.radius) ** 2;
}
