import type { Cancel, Clock } from './clock.js';

/** Seconds. A longer stall is written off: replaying it would make robots lurch. */
export const LONGEST_CATCH_UP = 1;
/** Catching up pauses this often, so that ports and sockets are served in between. */
const LONGEST_TURN = 0.01;
const ROUNDING = 1e-9;

export interface Paced {
  readonly period: number;
  step(): void;
  /** Runs once after the steps that were due together. */
  caughtUp?(): void;
  fellBehind?(lostSeconds: number): void;
  /** Seconds by which the next turn may be put off, so that it takes several steps at once. */
  slack?(): number;
}

/** Takes fixed steps in time with a clock. Deadlines count from the start, so lateness never adds up. */
export class Pacer {
  #origin: number;
  #steps = 0;
  #state: 'waiting' | 'putOff' | 'turning' | 'stopped' = 'waiting';
  #cancelTurn: Cancel;

  constructor(
    private readonly clock: Clock,
    private readonly work: Paced,
  ) {
    this.#origin = clock.now();
    this.#cancelTurn = clock.after(work.period, this.#turn);
  }

  /** Takes a turn that was put off now. */
  catchUp(): void {
    if (this.#state !== 'putOff') return;
    this.#cancelTurn();
    this.#turn();
  }

  /** Brings a turn that was put off forward, to as soon as the caller has returned. */
  hurry(): void {
    if (this.#state !== 'putOff') return;
    this.#cancelTurn();
    this.#cancelTurn = this.clock.after(0, this.#turn);
  }

  stop(): void {
    this.#state = 'stopped';
    this.#cancelTurn();
  }

  readonly #turn = (): void => {
    const { clock, work } = this;
    const began = clock.now();
    const backlog = -this.#untilNextStep();
    this.#state = 'turning';
    if (backlog > LONGEST_CATCH_UP) {
      this.#origin += backlog;
      work.fellBehind?.(backlog);
    }
    while (this.#untilNextStep() <= ROUNDING) {
      work.step();
      this.#steps++;
      if (clock.now() - began > LONGEST_TURN) break;
    }
    work.caughtUp?.();
    this.#waitForTurn();
  };

  #waitForTurn(): void {
    if (this.#state === 'stopped') return;
    const wait = this.#untilNextStep();
    const slack = wait > 0 ? (this.work.slack?.() ?? 0) : 0;
    this.#state = slack > 0 ? 'putOff' : 'waiting';
    this.#cancelTurn = this.clock.after(wait + slack, this.#turn);
  }

  #untilNextStep(): number {
    return this.#origin + (this.#steps + 1) * this.work.period - this.clock.now();
  }
}

/** Keeps the pace until the function that comes back is called. */
export function pace(clock: Clock, work: Paced): Cancel {
  const pacer = new Pacer(clock, work);
  return () => pacer.stop();
}
