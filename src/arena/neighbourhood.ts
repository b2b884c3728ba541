import type { Body } from './body.js';
import { BodyList, Grid } from './grid.js';

/** Centimetres that a body may move before all are filed again. That happens about every 15th step. */
const SLACK = 2.5;
/** Only a heap of bodies on one spot has more, and listing all its pairs would exhaust memory. */
const MOST_MOVING_NEIGHBOURS = 256;
const NOBODY: Body[] = [];

/** Knows what is near what, so that the cost of a step grows only linearly with the number of bodies. */
export class Neighbourhood {
  /** The bodies that are not fixed. */
  readonly moving: Body[] = [];
  readonly #fixedGrid: Grid;
  readonly #movingGrid: Grid;
  readonly #found = new BodyList();
  #stale = true;

  constructor(width: number, height: number) {
    this.#fixedGrid = new Grid(width, height);
    this.#movingGrid = new Grid(width, height);
  }

  add(body: Body): void {
    if (body.mobility === 'fixed') this.#fixedGrid.insert(body, body.extent(1, 0), body.extent(0, 1));
    else this.moving.push(body);
    this.#stale = true;
  }

  /** A fixed body cannot be removed. */
  remove(body: Body): void {
    const index = this.moving.indexOf(body);
    if (index >= 0) this.moving.splice(index, 1);
    this.#stale = true;
  }

  /** Must follow every change of a body's position. */
  noteMove(body: Body): void {
    if ((body.x - body.filedX) ** 2 + (body.y - body.filedY) ** 2 > SLACK ** 2) this.#stale = true;
  }

  /** The other bodies that may come within `reach` of this one's origin. Valid until the next call. */
  near(body: Body, reach: number): BodyList {
    this.refresh();
    return this.#search(body, reach);
  }

  /** Brings every moving body's `neighbours` up to date. */
  refresh(): void {
    if (this.#stale) this.#refile();
  }

  #refile(): void {
    this.#stale = false;
    this.#movingGrid.clear();
    for (const body of this.moving) {
      body.filedX = body.x;
      body.filedY = body.y;
      this.#movingGrid.insert(body, body.shape.radius, body.shape.radius);
    }
    for (const body of this.moving) {
      const found = this.#search(body, body.shape.radius + 2 * SLACK);
      body.neighbours = found.count === 0 ? NOBODY : found.toArray();
    }
  }

  /** Fixed bodies come last: contacts are resolved in this order, and they must have the last word. */
  #search(body: Body, reach: number): BodyList {
    const found = this.#found;
    found.count = 0;
    this.#movingGrid.search(body, reach, SLACK, found);
    found.count = Math.min(found.count, MOST_MOVING_NEIGHBOURS);
    this.#fixedGrid.search(body, reach, 0, found);
    return found;
  }
}
