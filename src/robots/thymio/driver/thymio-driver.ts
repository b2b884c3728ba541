import { EventEmitter } from 'node:events';
import { exactly, type Report } from '../../../aseba/guard/memory.js';
import { fasterWheel, isAtRest, type Wheels } from '../../../geometry/wheels.js';
import type { Driver, DriverEvents } from '../../devices/driver.js';
import type { Profile } from '../../devices/profile.js';
import { toFirmwareUnits } from '../../devices/units.js';
import { Gateway } from './gateway.js';
import { IdleGuard } from './idle-guard.js';
import type { GuardKeeper } from './keeper.js';
import { travelBetween } from './odometer.js';
import { ProgramRunner } from './program-runner.js';

/** Seconds allowed for the wheels to coast, on top of the time for which a robot can drive unheard. */
const COASTING = 1;

/** A Thymio II, on a cable or behind a dongle. */
export class ThymioDriver extends EventEmitter<DriverEvents> implements Driver {
  readonly hasOdometry = true;
  readonly stopsByItself = true;
  readonly profile: Profile;
  readonly programs: Gateway;
  readonly #keeper: GuardKeeper;
  readonly #leftBehind: Report | undefined;
  readonly #idle: IdleGuard;
  readonly #runner: ProgramRunner;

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
    this.#idle = new IdleGuard(keeper);
    this.#runner = new ProgramRunner(keeper, this.#idle);
    this.programs = new Gateway(keeper, this.#runner, this.#idle);
    keeper.channel.on('skipped', (bytes) => this.emit('skipped', bytes));
    keeper.on('skipped', (bytes) => this.emit('skipped', bytes));
    keeper.on('sample', (sample) => this.emit('sample', sample));
    keeper.on('travelLost', () => this.emit('travelLost'));
    // The owner hears first, so that it still sees which controller was interrupted.
    keeper.on('lost', (reason) => {
      this.emit('lost', reason);
      this.programs.end(reason);
    });
    keeper.on('fault', (reason, needsLoad) => {
      this.#idle.dropCommand();
      if (needsLoad) this.#idle.leave();
      this.emit('halted', reason);
      this.programs.end(reason);
    });
  }

  start(): Promise<void> {
    return this.#idle.load();
  }

  drive(speeds: Wheels): void {
    const targets = toFirmwareUnits(this.profile, speeds);
    if (this.#runner.holdsRobot) return this.#runner.setLimits(exactly(targets));
    if (!isAtRest(targets)) this.#runner.unload();
    this.#idle.drive(targets);
  }

  setLeds(intensities: readonly number[]): void {
    if (!this.#runner.holdsRobot) this.#runner.unload();
    this.#idle.setLeds(intensities);
  }

  tick(): void {
    this.#keeper.tick();
    this.programs.tick();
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
    this.programs.end('the connection was closed');
    return this.#keeper.channel.close();
  }
}
