import { exactly, type GuardMemory, type TargetLimits } from '../../../aseba/guard/memory.js';
import type { MessageBody } from '../../../aseba/messages.js';
import { AT_REST, isAtRest, type Wheels } from '../../../geometry/wheels.js';
import type { Channel } from './channel.js';
import type { Timing } from './timing.js';

/** Ticks come a little early or late. */
export const TICK_SLACK = 0.004;
/** While no guard runs, this many heartbeats repeat a stop, in case it was lost. */
const BRAKE_REPEATS = 8;

/** What the host tells the guard. Each write holds all of it, so a lost one is made good by the next. */
export class Orders {
  /** Must equal the guard's count of trips, or the wheels stay still. */
  key = 0;
  readonly #channel: Channel;
  readonly #memory: GuardMemory;
  readonly #timing: Timing;
  #limits = exactly(AT_REST);
  /** The wheel targets, where the limits leave no choice. */
  #targets: Wheels | undefined = AT_REST;
  #extras: readonly number[] = [];
  #changed: 'no' | 'extras' | 'wheels' = 'no';
  #nextHeartbeat = -Infinity;
  #brakesLeft = 0;

  constructor(channel: Channel, memory: GuardMemory, timing: Timing) {
    this.#channel = channel;
    this.#memory = memory;
    this.#timing = timing;
  }

  /** From the guard's `age` on, which a write sets to 0: that is the heartbeat. */
  get words(): number[] {
    return [0, this.key, ...this.#limits, ...this.#extras];
  }

  setTargets(targets: Wheels): void {
    this.setLimits(exactly(targets));
    this.#targets = targets;
    if (this.#changed === 'wheels') this.#brakesLeft = BRAKE_REPEATS;
  }

  setLimits(limits: TargetLimits): void {
    if (limits.join() !== this.#limits.join()) this.#changed = 'wheels';
    this.#limits = limits;
    this.#targets = undefined;
  }

  setExtras(extras: readonly number[]): void {
    if (this.#changed === 'no' && extras.join() !== this.#extras.join()) this.#changed = 'extras';
    this.#extras = extras;
  }

  /** Stops the wheels whether the guard runs or not. */
  brake(): MessageBody[] {
    this.setTargets(AT_REST);
    this.#brakesLeft = BRAKE_REPEATS;
    return [this.#write(), this.#writeTargets(AT_REST)];
  }

  /** The messages that may leave now, which count as sent. Only a tick of the control loop is a heartbeat. */
  due(isTick: boolean, guardRuns: boolean): MessageBody[] {
    const { isRadio, heartbeatPeriod } = this.#timing;
    const now = this.#channel.clock.now();
    const wait = this.#nextHeartbeat - now - TICK_SLACK;
    if (!(isTick && wait <= 0) && !this.#mayGoEarly(wait / heartbeatPeriod)) return [];
    this.#nextHeartbeat = (isRadio ? Math.max(this.#nextHeartbeat, now) : now) + heartbeatPeriod;

    // On a cable the real targets are written too, which saves waiting for the guard's next run.
    const targets = this.#targets;
    const isDirect = guardRuns
      ? !isRadio && this.#changed === 'wheels'
      : targets && isAtRest(targets) && this.#brakesLeft-- > 0;
    this.#changed = 'no';
    return targets && isDirect ? [this.#write(), this.#writeTargets(targets)] : [this.#write()];
  }

  /** On the radio a command borrows the next heartbeat's turn, and a stop the one after that. */
  #mayGoEarly(turnsAhead: number): boolean {
    if (!this.#timing.isRadio) return this.#changed !== 'no';
    return this.#changed === 'wheels' && turnsAhead <= (this.#targets && isAtRest(this.#targets) ? 2 : 1);
  }

  #write(): MessageBody {
    return this.#channel.write(this.#memory.at.age, this.words);
  }

  #writeTargets({ left, right }: Wheels): MessageBody {
    return this.#channel.write(this.#memory.real.targets, [left, right]);
  }
}
