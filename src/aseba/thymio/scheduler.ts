import { localEventId } from '../opcodes.js';
import type { Vm } from '../vm/vm.js';
import type { Peripherals } from './peripherals.js';

/** The firmware's main loop: it finishes the active handler, then starts the pending local events in order. */
export class Scheduler {
  readonly #bits: Map<string, number>;
  /** A bit for each event, so repeats merge. */
  #pending = 0;
  #credit: number;

  /** `budget` is the VM steps that one period allows. `beforeEvent` comes before each local event. */
  constructor(
    readonly vm: Vm<Peripherals>,
    events: readonly { name: string }[],
    readonly budget: number,
    readonly beforeEvent: () => void,
  ) {
    this.#bits = new Map(events.map(({ name }, index) => [name, 1 << index]));
    this.#credit = budget;
  }

  /** What the last period overdrew is paid back, and what it left is not saved up. */
  newPeriod(): void {
    this.#credit = Math.min(this.#credit, 0) + this.budget;
  }

  raise(event: string): void {
    this.#pending |= this.#bits.get(event) ?? 0;
  }

  forgetPending(): void {
    this.#pending = 0;
  }

  run(): void {
    for (;;) {
      if (this.vm.active) this.#credit -= this.vm.run(this.#credit);
      if (this.vm.active || this.#pending === 0) return;
      const lowest = this.#pending & -this.#pending;
      this.#pending ^= lowest;
      this.beforeEvent();
      this.vm.startEvent(localEventId(31 - Math.clz32(lowest)));
    }
  }
}
