import { ORIGIN, type Pose } from '../geometry/pose.js';
import { Figure, rectangle } from '../geometry/shape.js';
import type { Game } from '../railway/game.js';
import { topSpeed } from '../railway/level.js';
import { inWorld, paintOf, type RailwayDescription, startGame, stateOf } from '../railway/placement.js';
import type { Outcome, RailwayState, RailwayVerdict } from '../railway/snapshot.js';
import { explainOutcome } from '../railway/verdict.js';
import { round } from '../support/numbers.js';
import type { Arena } from './arena.js';
import { Body, STEP } from './body.js';
import { type CartMove, LONGEST_MOVE, RightOfWay } from './right-of-way.js';

/** A second, so that whoever is watching sees how the game ended. */
const STEPS_BEFORE_RESTART = Math.round(1 / STEP);

/** A part of a train, by their positions in the level. */
interface Cart extends CartMove {
  readonly train: number;
  readonly part: number;
  isAboveGround: boolean;
}

/**
 * A railway's game, played in the arena's time, with a solid body for each part above ground. When one train
 * has to wait, all of them do and so does the timetable, or waiting would cause collisions.
 */
export class Railway {
  #game: Game;
  #waiting = false;
  /** In this game. */
  #steps = 0;
  #decidedAtStep = Infinity;
  /** After the last step. Trains with no passengers have won before they set off, which decides nothing. */
  #outcome: Outcome = 'won';
  #verdict: RailwayVerdict | undefined;
  readonly #carts: readonly Cart[];
  readonly #rightOfWay: RightOfWay;
  /** Centimetres that the fastest train goes in a step, and in how many moves. */
  readonly #travel: number;
  readonly #movesPerStep: number;

  constructor(
    private readonly arena: Arena,
    readonly description: RailwayDescription,
  ) {
    const { level, layout, scale, period } = description;
    const shape = rectangle(layout.cart.length, layout.cart.width);
    this.#carts = level.trains.flatMap(({ parts }, train) =>
      parts.map((_, part) => {
        const color = paintOf(description, train, part);
        const body = new Body({ shape, pose: ORIGIN, height: layout.cart.height, mass: Infinity, color });
        body.mobility = 'guided';
        return {
          train,
          part,
          body,
          to: new Figure(shape),
          isAboveGround: false,
          isInArena: false,
          isNearStranger: true,
        };
      }),
    );
    this.#travel = (topSpeed(level) * scale * STEP) / period;
    this.#movesPerStep = Math.max(1, Math.ceil(this.#travel / LONGEST_MOVE));
    const bodies = new Set(this.#carts.map(({ body }) => body));
    this.#rightOfWay = new RightOfWay(arena, bodies, this.#travel / this.#movesPerStep);
    this.#game = startGame(description);
  }

  /** Only carts that may meet something follow the game move by move. The rest catch up at the end. */
  step(): void {
    const watched: Cart[] = [];
    const rest: Cart[] = [];
    this.#rightOfWay.beginStep();
    for (const cart of this.#carts)
      (this.#rightOfWay.mayMeet(cart, this.#travel) ? watched : rest).push(cart);

    const fractionOfStep = STEP / this.description.period / this.#movesPerStep;
    let moves = 0;
    while (moves < this.#movesPerStep && this.#move(fractionOfStep, watched)) moves++;
    this.#waiting = moves < this.#movesPerStep;
    if (moves > 0) for (const cart of rest) this.#put(cart, this.#poseOf(cart));
    this.#steps++;
    this.#judge();
    if (this.description.restart && this.#steps - this.#decidedAtStep >= STEPS_BEFORE_RESTART)
      this.#newGame();
  }

  restart(): void {
    this.#verdict = undefined;
    this.#newGame();
  }

  activate(nodeName: string): void {
    this.#game.activate(this.#game.track.node(nodeName));
  }

  state(): RailwayState {
    const verdict = this.#verdict;
    return { ...stateOf(this.description, this.#game, this.#waiting), ...(verdict && { verdict }) };
  }

  #newGame(): void {
    this.#game = startGame(this.description);
    this.#waiting = false;
    this.#steps = 0;
    this.#decidedAtStep = Infinity;
    this.#outcome = 'won';
    for (const cart of this.#carts) this.#put(cart, undefined);
  }

  #judge(): void {
    const { outcome } = this.#game;
    if (outcome === this.#outcome) return;
    this.#outcome = outcome;
    if (outcome === 'playing') return;
    const { layout } = this.description;
    const reason = explainOutcome(layout, this.state());
    this.#verdict = { outcome, reason, seconds: round(this.#steps * STEP, 6) };
    this.#decidedAtStep = Math.min(this.#decidedAtStep, this.#steps);
    this.arena.options.onVerdict?.(layout.index, this.#verdict);
  }

  /** Says whether the trains could move. */
  #move(fractionOfStep: number, watched: readonly Cart[]): boolean {
    const hasMoved = this.#game.tryAdvance(fractionOfStep, () =>
      this.#rightOfWay.claim(watched.filter((cart) => this.#aim(cart))),
    );
    if (hasMoved) for (const cart of watched) this.#put(cart, cart.isAboveGround ? cart.to : undefined);
    if (this.#rightOfWay.isShoving) this.arena.partBodies();
    return hasMoved;
  }

  /** Sets a cart's `to` to where the game now has it, and says whether that is above ground. */
  #aim(cart: Cart): boolean {
    const pose = this.#poseOf(cart);
    if (pose) cart.to.moveTo(pose);
    return (cart.isAboveGround = pose !== undefined);
  }

  /** Undefined before it starts, and underground. */
  #poseOf({ train: index, part }: Cart): Pose | undefined {
    const train = this.#game.trains[index];
    return train?.run && !train.isUnderground(part)
      ? inWorld(this.description, train.poseOf(part))
      : undefined;
  }

  /** Without a pose, the cart leaves the arena. */
  #put(cart: Cart, pose: Pose | undefined): void {
    const { arena } = this;
    const { body, isInArena } = cart;
    cart.isInArena = pose !== undefined;
    if (pose) arena.place(body, pose);
    if (pose && !isInArena) arena.add(body);
    if (!pose && isInArena) arena.remove(body);
  }
}
