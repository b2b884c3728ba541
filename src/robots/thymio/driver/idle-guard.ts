import { idleExtras, idleProgram } from '../../../aseba/guard/idle-program.js';
import { AT_REST, type Wheels } from '../../../geometry/wheels.js';
import type { GuardKeeper } from './keeper.js';

/** The robot while the host drives it. A command that comes while the idle program loads waits for that. */
export class IdleGuard {
  readonly #keeper: GuardKeeper;
  #isLoaded = false;
  #targets = AT_REST;
  #leds: readonly number[] | undefined;

  constructor(keeper: GuardKeeper) {
    this.#keeper = keeper;
  }

  /** In the firmware's units. */
  get targets(): Wheels {
    return this.#targets;
  }

  async load(): Promise<void> {
    if (this.#isLoaded) return;
    const keeper = this.#keeper;
    await keeper.load(idleProgram(keeper.memory, keeper.timing.guard), idleExtras(undefined));
    await keeper.run();
    keeper.expectRuns();
    this.#isLoaded = true;
    this.#apply();
  }

  /** The idle program is gone from the robot, or about to be. */
  leave(): void {
    this.#isLoaded = false;
  }

  drive(targets: Wheels): void {
    this.#targets = targets;
    this.#apply();
  }

  dropCommand(): void {
    this.drive(AT_REST);
  }

  setLeds(intensities: readonly number[]): void {
    this.#leds = [...intensities, ...(this.#leds?.slice(intensities.length) ?? [])];
    this.#apply();
  }

  #apply(): void {
    if (!this.#isLoaded) return;
    this.#keeper.orders.setTargets(this.#targets);
    this.#keeper.orders.setExtras(idleExtras(this.#leds));
    this.#keeper.flush();
  }
}
