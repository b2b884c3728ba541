import { EventEmitter } from 'node:events';
import { idleExtras, idleProgram } from '../../aseba/guard/idle-program.js';
import type { Report } from '../../aseba/guard/memory.js';
import { fasterWheel, type Wheels } from '../../geometry/wheels.js';
import type { Driver, DriverEvents } from '../driver.js';
import type { Profile } from '../profile.js';
import { toFirmwareUnits } from '../units.js';
import { type GuardKeeper, isStepping } from './keeper.js';
import { travelBetween } from './odometer.js';

/** Seconds allowed for the wheels to coast, on top of the time for which a robot can drive unheard. */
const COASTING = 1;

/** A Thymio II, on a cable or behind a dongle. */
export class ThymioDriver extends EventEmitter<DriverEvents> implements Driver {
  readonly hasOdometry = true;
  readonly stopsByItself = true;
  readonly profile: Profile;
  readonly #keeper: GuardKeeper;
  readonly #leftBehind: Report | undefined;
  /** The command that came while the idle program was being loaded. */
  #waiting: Wheels | undefined;
  #isIdle = false;
  #leds: readonly number[] | undefined;

  /** `leftBehind` is the last report of an earlier connection's guard, if the robot still had one. */
  constructor(
    keeper: GuardKeeper,
    readonly description: string,
    leftBehind: Report | undefined,
  ) {
    super();
    this.profile = keeper.profile;
    this.#keeper = keeper;
    this.#leftBehind = leftBehind;
    keeper.channel.on('skipped', (bytes) => this.emit('skipped', bytes));
    keeper.on('skipped', (bytes) => this.emit('skipped', bytes));
    keeper.on('sample', (sample) => this.emit('sample', sample));
    keeper.on('travelLost', () => this.emit('travelLost'));
    keeper.on('lost', (reason) => this.emit('lost', reason));
    keeper.on('fault', (reason, needsLoad) => {
      this.#waiting = undefined;
      if (needsLoad) {
        this.#isIdle = false;
        keeper.enqueue(() => this.loadIdleProgram());
      }
      this.emit('halted', reason);
    });
  }

  async loadIdleProgram(): Promise<void> {
    const keeper = this.#keeper;
    const { channel } = keeper;
    await keeper.load(idleProgram(keeper.memory, keeper.timing.guard), idleExtras(this.#leds));
    await channel.request(
      'when told to run',
      [channel.command('run')],
      'executionState',
      (state) => !isStepping(state),
    );
    keeper.expectRuns();
    this.#isIdle = true;
    if (this.#leds) this.setLeds(this.#leds);
    if (this.#waiting) this.drive(this.#waiting);
  }

  drive(speeds: Wheels): void {
    this.#waiting = this.#isIdle ? undefined : speeds;
    if (!this.#isIdle) return;
    this.#keeper.orders.setTargets(toFirmwareUnits(this.profile, speeds));
    this.#keeper.flush();
  }

  setLeds(intensities: readonly number[]): void {
    this.#leds = [...intensities, ...(this.#leds?.slice(intensities.length) ?? [])];
    if (!this.#isIdle) return;
    this.#keeper.orders.setExtras(idleExtras(this.#leds));
    this.#keeper.flush();
  }

  tick(): void {
    this.#keeper.tick();
  }

  travelSince(previous: Driver): Wheels | undefined {
    const earlier = #keeper in previous ? previous.#keeper.odometer.latest : undefined;
    if (!earlier || earlier.signature !== this.#leftBehind?.signature) return undefined;
    const travel = travelBetween(this.profile, earlier, this.#leftBehind);
    const { guard, longestSilence } = this.#keeper.timing;
    const farthest = guard.topSpeed * this.profile.wheelScale * (longestSilence + guard.timeout + COASTING);
    return fasterWheel(travel) <= farthest ? travel : undefined;
  }

  /** The guard is left running: it counts the last centimetres, and holds the wheels once we are gone. */
  close(): Promise<void> {
    this.#keeper.end();
    return this.#keeper.channel.close();
  }
}
