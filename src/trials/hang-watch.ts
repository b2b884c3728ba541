import { STEP } from '../arena/body.js';
import { isAtRest, sameWheels, type Wheels } from '../geometry/wheels.js';
import type { AsebaTarget } from '../programs/aseba/target.js';

/** Seconds. A loop that waits for an obstacle while the robot drives is a program's right, for a while. */
const LONGEST_LOOP = { standing: 3, driving: 10 };
/** A program that was between events is asked again only after so many steps. */
const STEPS_BETWEEN_LOOKS = 50;

/** Finds an Aseba program that is stuck in one handler, and no longer changes its wheels' speeds. */
export class HangWatch {
  #busy: { readonly since: number; readonly command: Wheels } | undefined;

  constructor(readonly target: AsebaTarget) {}

  /** Gives the reason once it hangs. */
  check(step: number): string | undefined {
    if (!this.#busy && step % STEPS_BETWEEN_LOOKS !== 0) return undefined;
    const { robot, program, state } = this.target;
    const pc = state === 'running' ? this.target.handlerAddress : undefined;
    if (pc === undefined) return (this.#busy = undefined);
    if (!this.#busy || !sameWheels(this.#busy.command, robot.command))
      this.#busy = { since: step, command: robot.command };
    const limit = isAtRest(robot.command) ? LONGEST_LOOP.standing : LONGEST_LOOP.driving;
    if ((step - this.#busy.since) * STEP < limit) return undefined;
    const line = program?.lines[pc];
    return `it hung for ${limit} s in a loop${line ? ` at line ${line}` : ''}`;
  }
}
