import type { Driver, Sample } from '../../devices/driver.js';
import { addWheels, AT_REST, fasterWheel, forwardPart, type Wheels } from '../../geometry/wheels.js';
import { type Clock, sleep } from '../../support/clock.js';
import { Failure } from '../../support/errors.js';
import { pace } from '../../support/pacer.js';

/** In cm/s and cm. Robots have been measured a third faster than the default scale, which stays under 5 and 30. */
export const SPEED = 3.5;
export const LINE_LENGTH = 20;
const TICK = 0.01;
/** Seconds for the wheels to come to rest, and for the last of their travel to be reported. */
const SETTLING = 0.7;

/** Drives a robot through single slow moves, outside any arena. */
export class Mover {
  readonly #driver: Driver;
  readonly #clock: Clock;
  readonly #edgeBelow: number;
  #travel = AT_REST;
  #seesEdge = false;
  #lostBecause: string | undefined;
  #haltedBecause: string | undefined;

  constructor(driver: Driver, clock: Clock, edgeStop: boolean) {
    this.#driver = driver;
    this.#clock = clock;
    this.#edgeBelow = (edgeStop && driver.profile.edgeBelow) || 0;
    pace(clock, { period: TICK, step: () => undefined, caughtUp: () => driver.tick() });
    driver.on('sample', (sample) => this.#note(sample));
    driver.on('lost', (reason) => (this.#lostBecause = reason));
    driver.on('halted', (reason) => (this.#haltedBecause = reason));
    driver.on('travelLost', () => (this.#haltedBecause ??= 'some of its travel went unmeasured'));
  }

  /** Keeps these speeds for this distance, by the clock so that bad odometry cannot prolong it. Gives the travel. */
  async roll(speeds: Wheels, distance: number): Promise<Wheels> {
    this.#travel = AT_REST;
    // A halt while it stood and the user measured has spoilt nothing.
    this.#haltedBecause = undefined;
    const end = this.#clock.now() + distance / fasterWheel(speeds);
    try {
      this.#check(speeds);
      this.#driver.drive(speeds);
      while (this.#clock.now() < end) {
        await sleep(this.#clock, TICK);
        this.#check(speeds);
      }
    } finally {
      this.#driver.drive(AT_REST);
    }
    await sleep(this.#clock, SETTLING);
    this.#check(AT_REST);
    const { left, right } = this.#travel;
    if (left / speeds.left < 1 || right / speeds.right < 1) {
      throw new Failure(
        'A wheel hardly turned. Check that both are free and the battery is charged, and start again.',
      );
    }
    return this.#travel;
  }

  #note({ travel, ground }: Sample): void {
    this.#travel = addWheels(this.#travel, travel);
    this.#seesEdge = ground.some((value) => value < this.#edgeBelow);
  }

  #check(speeds: Wheels): void {
    const fault = this.#lostBecause ?? this.#haltedBecause;
    if (fault) throw new Failure(`The calibration ends here: ${fault.replace(/\.$/, '')}. Start it again.`);
    if (this.#seesEdge && forwardPart(speeds) > 0) {
      throw new Failure(
        'The ground sensors see a table’s edge. Use a light floor, or add ?edge=off to the address.',
      );
    }
  }
}
