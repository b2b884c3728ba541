import { ORIGIN } from '../geometry/pose.js';
import { Figure, rectangle } from '../geometry/shape.js';
import type { Game } from '../railway/game.js';
import { topSpeed } from '../railway/level.js';
import { inWorld, paintOf, type RailwayDescription, startGame, stateOf } from '../railway/placement.js';
import type { RailwayState } from '../railway/snapshot.js';
import type { Arena } from './arena.js';
import { Body, STEP } from './body.js';
import { type CartMove, LONGEST_MOVE, RightOfWay } from './right-of-way.js';

/** A second, so that whoever is watching sees how the game ended. */
const STEPS_BEFORE_RESTART = Math.round(1 / STEP);

/**
 * A railway's game, played in the arena's time, with a solid body for each part above ground. When one train
 * has to wait, all of them do and so does the timetable, or waiting would cause collisions.
 */
export class Railway {
  #game: Game;
  #waiting = false;
  #stepsSinceDecided = 0;
  /** Trains with no passengers have won before they set off, which decides nothing. */
  #wasOpen = false;
  /** For each part of each train. */
  readonly #bodies: Body[][];
  readonly #rightOfWay: RightOfWay;
  readonly #movesPerStep: number;

  /** `partBodies` has the arena push free bodies out of whatever they overlap. */
  constructor(
    private readonly arena: Arena,
    readonly description: RailwayDescription,
    private readonly partBodies: () => void,
  ) {
    const { level, layout, scale, period } = description;
    const shape = rectangle(layout.cart.length, layout.cart.width);
    this.#bodies = level.trains.map(({ parts }, train) =>
      parts.map((_, part) => {
        const color = paintOf(description, train, part);
        const body = new Body({ shape, pose: ORIGIN, height: layout.cart.height, mass: Infinity, color });
        body.mobility = 'guided';
        return body;
      }),
    );
    const travel = (topSpeed(level) * scale * STEP) / period;
    this.#movesPerStep = Math.max(1, Math.ceil(travel / LONGEST_MOVE));
    this.#rightOfWay = new RightOfWay(arena, new Set(this.#bodies.flat()), travel / this.#movesPerStep);
    this.#game = startGame(description);
  }

  step(): void {
    for (let move = 0; move < this.#movesPerStep; move++) {
      this.#move(STEP / this.description.period / this.#movesPerStep);
      if (this.#waiting) break;
    }
    if (this.description.restart) this.#restartIfDecided();
  }

  restart(): void {
    this.#game = startGame(this.description);
    this.#waiting = false;
    this.#stepsSinceDecided = 0;
    this.#wasOpen = false;
    this.#carryOut([]);
  }

  activate(nodeName: string): void {
    this.#game.activate(this.#game.track.node(nodeName));
  }

  state(): RailwayState {
    return stateOf(this.description, this.#game, this.#waiting);
  }

  #restartIfDecided(): void {
    const { outcome } = this.#game;
    this.#wasOpen ||= outcome === 'playing';
    const isDecided =
      this.#stepsSinceDecided > 0 || outcome === 'lost' || (outcome === 'won' && this.#wasOpen);
    if (isDecided && ++this.#stepsSinceDecided > STEPS_BEFORE_RESTART) this.restart();
  }

  #move(fractionOfStep: number): void {
    let moves: CartMove[] = [];
    this.#waiting = !this.#game.tryAdvance(fractionOfStep, () => {
      moves = this.#movesToGame();
      return this.#rightOfWay.claim(moves);
    });
    if (!this.#waiting) this.#carryOut(moves);
    if (this.#rightOfWay.isShoving) this.partBodies();
  }

  /** Where the game now has each part that is above ground. */
  #movesToGame(): CartMove[] {
    return this.#game.trains.flatMap(({ parts }, train) =>
      parts.flatMap(({ pose, underground }, part) => {
        const body = this.#bodies[train]?.[part];
        return body && !underground
          ? { body, to: new Figure(body.shape, inWorld(this.description, pose)) }
          : [];
      }),
    );
  }

  #carryOut(moves: CartMove[]): void {
    const { arena } = this;
    const aboveGround = new Set(moves.map(({ body }) => body));
    for (const body of this.#bodies.flat())
      if (arena.bodies.has(body) && !aboveGround.has(body)) arena.remove(body);
    for (const { body, to } of moves) {
      arena.place(body, to);
      if (!arena.bodies.has(body)) arena.add(body);
    }
  }
}
