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
}

/** Takes fixed steps in time with a clock. Deadlines count from the start, so lateness never adds up. */
export function pace(clock: Clock, work: Paced): Cancel {
  let origin = clock.now();
  let steps = 0;
  let running = true;
  const untilNextStep = (): number => origin + (steps + 1) * work.period - clock.now();

  function turn(): void {
    const began = clock.now();
    const backlog = -untilNextStep();
    if (backlog > LONGEST_CATCH_UP) {
      origin += backlog;
      work.fellBehind?.(backlog);
    }
    while (untilNextStep() <= ROUNDING) {
      work.step();
      steps++;
      if (clock.now() - began > LONGEST_TURN) break;
    }
    work.caughtUp?.();
    if (running) cancelTurn = clock.after(untilNextStep(), turn);
  }

  let cancelTurn = clock.after(work.period, turn);
  return () => {
    running = false;
    cancelTurn();
  };
}
