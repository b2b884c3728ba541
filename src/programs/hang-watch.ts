import { STEP } from '../arena/body.js';
import { isAtRest, sameWheels, type Wheels } from '../geometry/wheels.js';
import type { Program } from './program.js';

/** Seconds. A loop that waits for an obstacle while the robot drives is a program's right, for a while. */
const LONGEST_LOOP = { standing: 3, driving: 10 };
/** A program that was between events is asked again only after so many steps. */
const STEPS_BETWEEN_LOOKS = 50;

/** Ends a program that is stuck in one handler, and no longer changes its wheels' speeds. */
export class HangWatch {
  #busy: { readonly since: number; readonly command: Wheels } | undefined;

  constructor(private readonly program: Program) {}

  check(step: number): void {
    if (!this.#busy && step % STEPS_BETWEEN_LOOKS !== 0) return;
    const { robot, busyAt } = this.program;
    if (!busyAt) return (this.#busy = undefined);
    if (!this.#busy || !sameWheels(this.#busy.command, robot.command))
      this.#busy = { since: step, command: robot.command };
    const limit = isAtRest(robot.command) ? LONGEST_LOOP.standing : LONGEST_LOOP.driving;
    if ((step - this.#busy.since) * STEP < limit) return;
    const { line } = busyAt;
    const reason = `it hung for ${limit} s in a loop${line ? ` at line ${line}` : ''}`;
    this.program.end({ kind: 'failed', reason, line });
  }
}
