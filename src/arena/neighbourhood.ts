import { clamp } from '../support/numbers.js';
import type { Body } from './body.js';
import { Grid } from './grid.js';
import { ReusableList } from './reusable-list.js';

/** Centimetres that a body may move before all are filed again. That happens about every 15th step. */
const SLACK = 2.5;
/** Only a heap of bodies on one spot has more, and listing all its pairs would exhaust memory. */
const MOST_MOVING_NEIGHBOURS = 256;
const MOST_MOVING_IN_SIGHT = 2048;
/** No limit, as a small integer. */
const ALL = 2 ** 30 - 1;

/** Knows what is near what, so that the cost of a step grows only linearly with the number of bodies. */
export class Neighbourhood {
  /** The bodies that are not fixed, in order of id. */
  readonly moving: Body[] = [];
  /** The movable ones that could soon touch a body or a wall. */
  readonly crowded = new ReusableList<Body>();
  /** Whether there has been a movable body that keeps a velocity it is given. */
  anyCoasts = false;
  private readonly fixed: Body[] = [];
  private readonly fixedGrid: Grid;
  private readonly movingGrid: Grid;
  private readonly found = new ReusableList<Body>();
  private stale = true;
  private fixedAreStale = true;
  private filings = 0;

  /** `reach` is the widest gap that counts as a contact. */
  constructor(
    readonly width: number,
    readonly height: number,
    readonly reach: number,
  ) {
    this.fixedGrid = new Grid(width, height);
    this.movingGrid = new Grid(width, height);
  }

  /** A fixed body that juts out of the arena is first shifted inside, as Enki's walls would shift it. */
  add(body: Body): void {
    this.stale = true;
    if (body.mobility === 'fixed') {
      body.x = shiftedInside(body.x, body.extent(1, 0), this.width);
      body.y = shiftedInside(body.y, body.extent(0, 1), this.height);
      this.fixed.push(body);
      this.fixedAreStale = true;
      return;
    }
    this.moving.splice(this.moving.findLastIndex(({ id }) => id < body.id) + 1, 0, body);
    this.crowded.reserve(this.moving.length);
    this.anyCoasts ||= body.coasts;
  }

  remove(body: Body): void {
    const list = body.mobility === 'fixed' ? this.fixed : this.moving;
    const index = list.indexOf(body);
    if (index >= 0) list.splice(index, 1);
    this.fixedAreStale ||= list === this.fixed;
    this.stale = true;
  }

  /** Moves the movable bodies through this step, and says whether any body has moved in it or in the one before. */
  advance(step: number): boolean {
    const { moving } = this;
    let isRestless = false;
    for (let index = 0; index < moving.length; index++) {
      const body = moving[index];
      if (body === undefined) break;
      if (body.isMovable && body.advance(step)) this.noteMove(body);
      isRestless ||= body.movedAt >= step - 1;
    }
    return isRestless;
  }

  /** Must follow every change of a body's position. */
  noteMove(body: Body): void {
    const dx = body.x - body.filedX;
    const dy = body.y - body.filedY;
    this.stale = dx * dx + dy * dy > SLACK * SLACK || this.stale;
  }

  /** All that comes within `reach` of the origin of a body in the arena, and some more. Valid until the next call. */
  near(body: Body, reach: number): ReusableList<Body> {
    this.refresh();
    this.search(body, reach, MOST_MOVING_IN_SIGHT, this.found);
    return this.found;
  }

  /** Like `near` for a body that is not in the arena yet, in order of id. */
  nearNewcomer(body: Body, reach: number): Body[] {
    body.filedX = body.x;
    body.filedY = body.y;
    return this.near(body, reach)
      .toArray()
      .sort((a, b) => a.id - b.id);
  }

  /** Like `near(body, body.sight)`, but one search serves until bodies are filed again. */
  inSightOf(body: Body): ReusableList<Body> {
    this.refresh();
    if (body.inSightFiling !== this.filings) {
      body.inSightFiling = this.filings;
      this.search(body, body.sight, MOST_MOVING_IN_SIGHT, body.inSight);
    }
    return body.inSight;
  }

  /** Brings `crowded` and every movable body's `neighbours` up to date. */
  refresh(): void {
    if (this.stale) this.refile();
  }

  private refile(): void {
    const { moving, crowded } = this;
    this.stale = false;
    this.filings++;
    if (this.fixedAreStale) this.fixedGrid.file(this.fixed);
    this.fixedAreStale = false;
    this.movingGrid.file(moving);
    crowded.count = 0;
    for (let index = 0; index < moving.length; index++) {
      const body = moving[index];
      if (!body?.isMovable) continue;
      const radius = body.shape.radius + this.reach;
      this.search(body, radius, MOST_MOVING_NEIGHBOURS, body.neighbours);
      // The order in which they are found depends on when any body, however distant, had all filed again.
      if (body.neighbours.count > 1) body.neighbours.sort(byIdWithFixedLast);
      crowded.addIf(
        body,
        Math.min(body.x, body.y, this.width - body.x, this.height - body.y) <= radius + SLACK ||
          body.neighbours.count > 0,
      );
    }
  }

  /** Fixed bodies come last: contacts are resolved in this order, and they must have the last word. */
  private search(body: Body, reach: number, mostMoving: number, found: ReusableList<Body>): void {
    found.count = 0;
    this.movingGrid.search(body, reach + 2 * SLACK, mostMoving, found);
    this.fixedGrid.search(body, reach + SLACK, ALL, found);
  }
}

const byIdWithFixedLast = (a: Body, b: Body): number =>
  Number(a.mobility === 'fixed') - Number(b.mobility === 'fixed') || a.id - b.id;

/** Along one axis. What is too long to fit stays where it is. */
function shiftedInside(centre: number, halfLength: number, room: number): number {
  return 2 * halfLength > room ? centre : clamp(centre, halfLength, room - halfLength);
}
