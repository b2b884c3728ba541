import type { GuardMemory } from '../../../aseba/guard/memory.js';
import type { MessageBody } from '../../../aseba/messages.js';
import { AT_REST, isAtRest, sameWheels } from '../../../geometry/wheels.js';
import type { Channel } from './channel.js';
import { TICK_SLACK, type Timing } from './timing.js';

/** While the guard is not known to run, this many heartbeats repeat a stop directly, in case it was lost. */
const BRAKE_REPEATS = 8;

/** The radio earns this many writes a second, and can save up a few. */
const RADIO_WRITE_RATE = 10;
const MOST_SAVED_WRITES = 4;
/** How many must be saved for a write ahead of the next heartbeat. So motors go first, and a stop may borrow. */
const SAVINGS_NEEDED = { stop: -1, command: 1, repeat: 2, extras: 3 };
/** On the radio a new command is repeated this often and this many seconds apart, so a loss costs little. */
const COMMAND_REPEATS = 2;
const REPEAT_AFTER = 0.03;

export interface WriteConditions {
  /** Only the control loop sends heartbeats. */
  readonly isTick: boolean;
  readonly guardRuns: boolean;
  /** Seconds by which the robot's next report is overdue. */
  readonly overdue: number;
}

/** Writes the guard's orders. Each write holds all of them and is a heartbeat, so the next makes a lost one good. */
export class CommandWriter {
  /** Must equal the guard's count of trips, or the wheels stay still. */
  key = 0;
  /** In the firmware's units. */
  targets = AT_REST;
  readonly #channel: Channel;
  readonly #memory: GuardMemory;
  readonly #timing: Timing;
  #leds: readonly number[] | undefined;
  #call: readonly number[] | undefined;
  #micThreshold = 0;
  readonly #unsent = new Set<'leds' | 'call' | 'micThreshold'>();
  #last = { time: -Infinity, targets: AT_REST, wasOverdue: false, hadCall: false };
  #savedWrites = MOST_SAVED_WRITES;
  #repeatsLeft = 0;
  #brakesLeft = 0;

  constructor(channel: Channel, memory: GuardMemory, timing: Timing) {
    this.#channel = channel;
    this.#memory = memory;
    this.#timing = timing;
  }

  get holdsBack(): boolean {
    return !sameWheels(this.targets, this.#last.targets);
  }

  /** The words from the guard's `leds` to its `ledsToSet`. */
  setLeds(words: readonly number[]): void {
    if (words.join() !== this.#leds?.join()) this.#unsent.add('leds');
    this.#leds = words;
  }

  /** The words from the guard's `callId` on, which are repeated until they are replaced. */
  setCall(words: readonly number[] | undefined): void {
    this.#call = words;
    if (words) this.#unsent.add('call');
    else this.#unsent.delete('call');
  }

  setMicThreshold(threshold: number): void {
    if (threshold !== this.#micThreshold) this.#unsent.add('micThreshold');
    this.#micThreshold = threshold;
  }

  /** Stops the wheels whether the guard runs or not, and drops the command. */
  brake(): MessageBody[] {
    this.targets = AT_REST;
    this.#brakesLeft = BRAKE_REPEATS;
    return [this.#writeOrders(0), this.#writeTargets()];
  }

  /** The messages that may leave now, which count as sent. */
  due({ isTick, guardRuns, overdue }: WriteConditions): MessageBody[] {
    const isNew = this.holdsBack;
    const waited = this.#channel.clock.now() - this.#last.time + TICK_SLACK;
    const isHeardAgain = this.#last.wasOverdue && overdue === 0;
    const isHeartbeat = isTick && (waited >= this.#timing.heartbeatPeriod || isHeardAgain);
    if (!isHeartbeat && !this.#mayGoEarly(isNew, isTick && waited >= REPEAT_AFTER)) return [];

    this.#repeatsLeft = isNew ? COMMAND_REPEATS : this.#repeatsLeft - 1;
    if (isNew) this.#brakesLeft = BRAKE_REPEATS;
    // On a cable the real targets are written too, which saves waiting for the guard's next run.
    const isDirect = guardRuns
      ? isNew && !this.#timing.isRadio
      : isAtRest(this.targets) && this.#brakesLeft-- > 0;
    return [this.#writeOrders(overdue), ...(isDirect ? [this.#writeTargets()] : [])];
  }

  #mayGoEarly(isNew: boolean, mayRepeat: boolean): boolean {
    if (!this.#timing.isRadio) return isNew || this.#unsent.size > 0;
    const saved = this.#savings();
    if (isNew) return saved >= SAVINGS_NEEDED[isAtRest(this.targets) ? 'stop' : 'command'];
    if (mayRepeat && this.#repeatsLeft > 0) return saved >= SAVINGS_NEEDED.repeat;
    return this.#unsent.size > 0 && saved >= SAVINGS_NEEDED.extras;
  }

  #savings(): number {
    const earned = (this.#channel.clock.now() - this.#last.time) * RADIO_WRITE_RATE;
    return Math.min(MOST_SAVED_WRITES, this.#savedWrites + earned);
  }

  /**
   * The heartbeat is as old as the report is overdue. So the guard of a robot that we cannot hear runs out,
   * even if our brake should never reach it.
   */
  #writeOrders(overdue: number): MessageBody {
    const { at, motorPeriod } = this.#memory;
    const { targets } = this;
    const age = Math.round(Math.min(overdue, this.#timing.timeout) / motorPeriod);
    const orders = [age, this.key, targets.left, targets.right, this.#micThreshold];
    const call = this.#unsent.has('leds') && this.#last.hadCall ? undefined : this.#call;
    this.#savedWrites = Math.max(this.#savings(), SAVINGS_NEEDED.stop) - 1;
    this.#last = {
      time: this.#channel.clock.now(),
      targets,
      wasOverdue: age > 0,
      hadCall: call !== undefined,
    };
    this.#unsent.delete('micThreshold');
    this.#unsent.delete(call ? 'call' : 'leds');
    return !call && this.#leds
      ? this.#channel.write(at.leds, [...this.#leds, ...orders])
      : this.#channel.write(at.age, [...orders, ...(call ?? [])]);
  }

  #writeTargets(): MessageBody {
    return this.#channel.write(this.#memory.real.targets, [this.targets.left, this.targets.right]);
  }
}
