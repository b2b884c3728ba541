import type { Point } from '../geometry/pose.js';
import { clamp } from '../support/numbers.js';
import type { Frame } from './connection.js';
import { BodyPiece, Glider, type Piece, RobotPiece } from './pieces.js';

/** Shared among the robots, so that a swarm's trails cost no more than a few robots'. */
const TRAIL_POINTS = 6000;
const LONGEST_GLIDE_MILLISECONDS = 250;

/** The arena as it is drawn: the newest frame, and what the page adds to it. */
export class Scene {
  robots: RobotPiece[] = [];
  /** By their positions in the world file. */
  bodies = new Map<number, BodyPiece>();
  selected: Piece | undefined;
  readonly layers = { names: true, rays: true, trails: true };
  readonly #parts = new Map<string, Glider>();
  /** Kept while nothing moves, so that a still arena is not drawn again and again. */
  #stillLook: { readonly frame: Frame; readonly text: string } | undefined;
  #arrival = 0;
  #frameInterval = LONGEST_GLIDE_MILLISECONDS;

  constructor(public frame: Frame) {
    this.#makePieces();
    this.update(frame);
  }

  get isLive(): boolean {
    return !this.frame.details.playback;
  }

  get selectedRobot(): RobotPiece | undefined {
    return this.selected instanceof RobotPiece ? this.selected : undefined;
  }

  /** What can be selected. */
  get pieces(): Piece[] {
    return [...this.robots, ...this.bodies.values()].filter(({ movable }) => movable);
  }

  update(frame: Frame): void {
    const { state, details } = frame;
    const sameCast =
      frame.world === this.frame.world &&
      state.robots.length === this.robots.length &&
      state.robots.every(({ name }, index) => name === this.robots[index]?.name);
    this.frame = frame;
    if (!sameCast) this.#makePieces();

    const trailPoints = TRAIL_POINTS / state.robots.length;
    state.robots.forEach((robot, index) => this.robots[index]?.update(robot, state.time, trailPoints));
    for (const { robot, lengths } of details.rays) {
      const piece = this.robots[robot];
      if (piece) piece.rays = lengths;
    }
    for (const body of state.bodies) this.bodies.get(body.index)?.aimAt(body);
    for (const { index, trains } of state.railways ?? []) {
      trains.forEach(({ parts }, train) => {
        parts.forEach((part, place) => this.partGlider(index, train, place).aimAt(part));
      });
    }

    const now = performance.now();
    const interval = Math.min(now - this.#arrival, LONGEST_GLIDE_MILLISECONDS);
    this.#frameInterval += (interval - this.#frameInterval) / 4;
    this.#arrival = now;
  }

  /** Moves everything on, and says whether the scene may look different since the last call. */
  advance(): boolean {
    const fraction = clamp((performance.now() - this.#arrival) / this.#frameInterval, 0, 1);
    const gliders = [...this.robots, ...this.bodies.values(), ...this.#parts.values()];
    const moves = gliders.filter((glider) => glider.glide(fraction)).length > 0;
    const before = this.#stillLook;
    if (moves) this.#stillLook = undefined;
    else if (this.frame !== before?.frame)
      this.#stillLook = { frame: this.frame, text: this.#describeLook() };
    return moves || this.#stillLook?.text !== before?.text;
  }

  partGlider(railway: number, train: number, place: number): Glider {
    const key = `${railway} ${train} ${place}`;
    const glider = this.#parts.get(key) ?? new Glider();
    this.#parts.set(key, glider);
    return glider;
  }

  /** What lies under a point, or else within `slack` centimetres of it. */
  pieceAt(point: Point, slack: number): Piece | undefined {
    const { pieces } = this;
    return (
      pieces.find((piece) => piece.covers(point, 0)) ?? pieces.find((piece) => piece.covers(point, slack))
    );
  }

  #describeLook(): string {
    const robots = this.robots.map(({ state: { leds, topColor, device }, rays, trail }) => [
      leds,
      topColor,
      device?.state,
      device?.mayBeMoving,
      rays,
      trail.length,
    ]);
    return JSON.stringify([robots, this.frame.state.railways]);
  }

  #makePieces(): void {
    const { world, state } = this.frame;
    this.robots = state.robots.flatMap((robot, index) => {
      const model = world.models[robot.type];
      return model ? new RobotPiece(index, robot, model) : [];
    });
    this.bodies = new Map(world.bodies.map((body) => [body.index, new BodyPiece(body)]));
    this.#parts.clear();
    this.#stillLook = undefined;
    const path = this.selected?.path;
    this.selected = path ? this.pieces.find((piece) => piece.path === path) : undefined;
  }
}
