import type { Description } from '../description.js';
import type { Message } from '../messages.js';
import { handlerOf, localEventId } from '../opcodes.js';
import type { Vm } from '../vm/vm.js';
import type { Pace } from './pace.js';
import type { Peripherals } from './peripherals.js';

/** Microseconds. Time that the VM left unused is saved up to this much. */
const MOST_SAVED = 10_000;
/** Further messages for a node that is too busy to take them are lost. */
const LONGEST_INBOX = 1000;

/** What a pass does besides running the VM. */
export interface PassWork {
  take(message: Message): void;
  applyOutputs(): void;
  /** Starts a user event that had to wait, and says whether there was one. */
  startDeferredEvent(): boolean;
  beforeLocalEvent(): void;
}

/**
 * The firmware's main loop. A pass runs the active handler, takes one message, applies the outputs, and then,
 * if no handler is active, starts the pending event that comes first in the description.
 */
export class MainLoop {
  readonly #vm: Vm<Peripherals>;
  readonly #events: Description['events'];
  readonly #pace: Pace;
  readonly #work: PassWork;
  readonly #inbox: Message[] = [];
  /** A bit for each event, so repeats merge. */
  #pending = 0;
  #handled = 0;
  /** The steps that the VM may take now. The last instruction may overdraw them. */
  #credit = 0;
  #stepsInPass = 0;

  constructor(vm: Vm<Peripherals>, events: Description['events'], pace: Pace, work: PassWork) {
    this.#vm = vm;
    this.#events = events;
    this.#pace = pace;
    this.#work = work;
    this.refill();
  }

  get hasWork(): boolean {
    return this.#pending !== 0 || this.#vm.active || this.#inbox.length > 0;
  }

  /** What `raise` takes for this event: 0 if this firmware lacks it. */
  bitOf(event: string): number {
    const index = this.#events.findIndex(({ name }) => name === event);
    return index < 0 ? 0 : 1 << index;
  }

  raise(bit: number): void {
    this.#pending |= bit & this.#handled;
  }

  /** Forgets the pending events, and notes which have a handler now. The others then cost nothing. */
  noteNewProgram(): void {
    this.#pending = this.#handled = 0;
    this.#events.forEach((_, index) => {
      if (handlerOf(this.#vm.bytecode, localEventId(index)) !== 0) this.#handled |= 1 << index;
    });
  }

  post(message: Message): void {
    if (this.#inbox.length < LONGEST_INBOX) this.#inbox.push(message);
  }

  emptyInbox(): void {
    this.#inbox.length = 0;
  }

  allow(microseconds: number): void {
    const { stepTime } = this.#pace;
    this.#credit = Math.min(this.#credit + microseconds / stepTime, MOST_SAVED / stepTime);
  }

  refill(): void {
    this.allow(Infinity);
  }

  /** Makes passes until nothing is left to do, or no time to do it in. */
  run(): void {
    const vm = this.#vm;
    do {
      if (!this.#finishRunning()) return;
      const message = this.#inbox.shift();
      if (message) this.#work.take(message);
      this.#work.applyOutputs();
      if (!vm.active && !this.#work.startDeferredEvent() && this.#pending !== 0) this.#startLowestEvent();
    } while (this.#inbox.length > 0 || (vm.active ? vm.canRun && this.#credit > 0 : this.#pending !== 0));
  }

  /** False if the time ran out in the middle of a pass. */
  #finishRunning(): boolean {
    const { stepsPerPass } = this.#pace;
    const steps = this.#vm.run(Math.min(this.#credit, (stepsPerPass ?? Infinity) - this.#stepsInPass));
    this.#credit -= steps;
    this.#stepsInPass += steps;
    if (this.#vm.canRun && this.#stepsInPass < (stepsPerPass ?? 0)) return false;
    this.#stepsInPass = 0;
    return true;
  }

  #startLowestEvent(): void {
    const lowest = this.#pending & -this.#pending;
    this.#pending ^= lowest;
    this.#work.beforeLocalEvent();
    this.#vm.startEvent(localEventId(31 - Math.clz32(lowest)));
  }
}
