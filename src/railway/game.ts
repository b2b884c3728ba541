import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import { Collisions } from './collisions.js';
import { canBeActivated, type CartSize, isMouth, type Level, type LevelNode, topSpeed } from './level.js';
import type { Outcome } from './snapshot.js';
import { Track } from './track.js';
import { type PassengerEvent, Train } from './train.js';

const ROUNDING = 1e-9;

export interface Rules {
  readonly cart: CartSize;
  /** The game's own rule lets trains that have collided roll on through each other. */
  readonly collisionsHalt: boolean;
}

/** Is told what each train does, by its position in the level. */
export interface Watcher {
  /** Before each move of a train that has started, with its engine's target. */
  setsOff(train: number, target: LevelNode): void;
  exchanges(train: number, event: PassengerEvent): void;
}

/** A level in play. It has no clock of its own: its caller advances it. */
export class Game {
  readonly track: Track;
  readonly trains: readonly Train[];
  /** Whole steps taken. */
  clock = 0;
  /** How much of the next step has been taken, from 0 up to 1. */
  #phase = 0;
  readonly #topSpeed: number;
  readonly #collisions: Collisions;

  constructor(
    level: Level,
    readonly rules: Rules,
  ) {
    this.track = new Track(level.nodes);
    this.trains = level.trains.map((plan) => new Train(plan, this.track, rules.cart));
    this.#topSpeed = topSpeed(level);
    this.#collisions = new Collisions(this.trains, rules.cart);
  }

  /** It is worked out afresh, so a game that was won can still be lost. */
  get outcome(): Outcome {
    if (this.trains.some(({ run }) => run?.exploded)) return 'lost';
    return this.trains.every(({ full }) => full.length > 1 && !full.includes(true)) ? 'won' : 'playing';
  }

  /** Plays one step, or a part of one. */
  advance(fraction = 1, watcher?: Watcher): void {
    const inThisStep = Math.min(fraction, 1 - this.#phase);
    this.#moveTrains(inThisStep, watcher);
    this.#phase += inThisStep;
    if (this.#phase > 1 - ROUNDING) {
      this.#startTrains();
      this.clock++;
      this.#phase = fraction - inThisStep;
      this.#moveTrains(this.#phase, watcher);
    }
  }

  /** Advances, and takes it all back unless `isAllowed` then agrees. */
  tryAdvance(fraction: number, isAllowed: () => boolean): boolean {
    const before = [this.clock, this.#phase] as const;
    const runs = this.trains.map(({ run }) => run);
    const isKept = this.track.tryChanges(() => {
      this.advance(fraction);
      return isAllowed();
    });
    if (isKept) return true;
    [this.clock, this.#phase] = before;
    this.#collisions.forget();
    this.trains.forEach((train, index) => (train.run = runs[index]));
    return false;
  }

  /** Looks at the trains once, and then tells for any node whether one of them locks it. */
  findLocks(): (node: LevelNode) => boolean {
    const locked = new Set(this.trains.flatMap((train) => train.lockedNodes));
    const tunnelIsInUse = this.trains.some((train) => train.isInTunnel);
    return (node) => locked.has(node) || (tunnelIsInUse && isMouth(node));
  }

  isLocked(node: LevelNode): boolean {
    return this.findLocks()(node);
  }

  /** Throws a switch, or builds a mouth or takes it down. A `Refusal` says why not. */
  activate(node: LevelNode): void {
    if (!canBeActivated(node)) {
      throw new Refusal(`${quote(node.name)} is a ${node.type}. Only switches and mouths can be activated.`);
    }
    if (this.isLocked(node)) {
      throw new Refusal(`${quote(node.name)} is locked by a train. Wait until that has passed.`, 'conflict');
    }
    if (node.type === 'switch') this.track.throwSwitch(node);
    else this.track.toggleMouth(node);
  }

  /** No train goes more than a cart's length at a time, so that fast ones cannot jump over each other. */
  #moveTrains(fraction: number, watcher: Watcher | undefined): void {
    const slices = Math.ceil((this.#topSpeed * fraction) / this.rules.cart.length);
    for (let slice = 0; slice < slices; slice++) {
      this.#collisions.expectMove((this.#topSpeed * fraction) / slices);
      this.trains.forEach((train, index) => {
        if (!train.run) return;
        watcher?.setsOff(index, train.run.route.last.node);
        const events = train.move(fraction / slices);
        if (watcher) for (const event of events) watcher.exchanges(index, event);
        if (!train.run.exploded && this.#collisions.touchesAnother(train))
          train.explode(this.rules.collisionsHalt);
      });
    }
  }

  #startTrains(): void {
    for (const train of this.trains) {
      if (train.run || train.plan.startTime > this.clock) continue;
      train.start();
      this.#collisions.forget();
    }
  }
}
