import { STEP } from '../../arena/body.js';
import type { Bridge } from '../../bridge/bridge.js';
import { type Script, StepCounter, type Stepper } from './stepper.js';

/** Steps of the arena. A script that took no longer than this to think keeps its rhythm. */
const LONGEST_THOUGHT = 5;

/** A script's steps while the arena keeps to the clock. */
export class RealTimeStepper implements Stepper {
  readonly #bridge: Bridge;
  readonly #script: Script;
  readonly #counter = new StepCounter();
  #endedAt = -Infinity;
  #waiting: { steps: number; readonly end: () => void } | undefined;

  constructor(bridge: Bridge, script: Script) {
    this.#bridge = bridge;
    this.#script = script;
    bridge.on('step', this.#countDown).on('restart', this.#restart);
  }

  step(seconds: number, begin: () => void, end: () => void): void {
    this.#bridge.loop.wake();
    const steps = this.#counter.stepsIn(seconds);
    const thought = Math.round((this.#bridge.time - this.#endedAt) / STEP);
    begin();
    if (steps === 0) return end();
    this.#waiting = { steps: thought <= Math.min(LONGEST_THOUGHT, steps / 2) ? steps - thought : steps, end };
  }

  leave(): void {
    this.#waiting = undefined;
    this.#bridge.off('step', this.#countDown).off('restart', this.#restart);
  }

  readonly #countDown = (): void => {
    const waiting = this.#waiting;
    if (!waiting) return;
    this.#bridge.loop.wake();
    this.#script.keepAlive();
    if (--waiting.steps > 0) return;
    this.#waiting = undefined;
    this.#endedAt = this.#bridge.time;
    waiting.end();
  };

  readonly #restart = (): void => {
    this.#counter.reset();
    this.#endedAt = this.#bridge.time;
  };
}
