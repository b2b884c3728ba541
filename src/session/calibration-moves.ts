import type { Lease } from '../bridge/control.js';
import type { BridgeRobot } from '../bridge/robot.js';
import type { Device } from '../devices/device.js';
import { addWheels, AT_REST, fasterWheel, type Wheels } from '../geometry/wheels.js';
import { Failure } from '../support/errors.js';
import type { Session } from './session.js';

/** In cm/s and cm. Robots have been measured a third faster than the default scale, which stays under 5 and 30. */
export const SPEED = 3.5;
export const LINE_LENGTH = 20;
const TICK = 0.01;
/** Seconds for the wheels to come to rest, and for the last of their travel to be reported. */
const SETTLING = 0.7;

/** Drives a real robot through single slow moves, and measures them. */
export class Mover {
  readonly #lease: Lease;
  #travel = AT_REST;
  #fault: string | undefined;

  constructor(
    private readonly session: Session,
    private readonly robot: BridgeRobot,
    private readonly device: Device,
  ) {
    this.#lease = robot.take({ label: 'the calibration', kind: 'driver' });
    device.on('sample', ({ travel }) => (this.#travel = addWheels(this.#travel, travel)));
    device.on('offline', (fault) => (this.#fault = fault));
    device.on('halted', (reason) => (this.#fault = reason));
    device.on('travelLost', () => (this.#fault ??= 'some of its travel went unmeasured'));
  }

  /** Keeps these speeds for this distance, by the clock so that bad odometry cannot prolong it. Gives the travel. */
  async roll(speeds: Wheels, distance: number): Promise<Wheels> {
    const { session } = this;
    while (session.bridge.stalls.requestsAreStale) await session.wait(TICK);
    this.#travel = AT_REST;
    // A halt while it stood and the user measured has spoilt nothing.
    if (this.device.driver) this.#fault = undefined;
    const end = session.clock.now() + distance / fasterWheel(speeds);
    this.#lease.setSpeed(speeds);
    try {
      for (this.#check(); session.clock.now() < end; this.#check()) {
        this.#lease.renew();
        await session.wait(TICK);
      }
    } finally {
      this.#lease.setSpeed(AT_REST);
    }
    await session.wait(SETTLING);
    this.#check();
    const { left, right } = this.#travel;
    if (left / speeds.left < 1 || right / speeds.right < 1) {
      throw new Failure(
        'A wheel hardly turned. Check that both are free and the battery is charged, and start again.',
      );
    }
    return this.#travel;
  }

  #check(): void {
    const fault = this.#fault ?? this.robot.haltReason;
    if (fault === 'table edge') {
      throw new Failure(
        'The ground sensors see a table’s edge. Use a light floor, or add ?edge=off to the address.',
      );
    }
    if (fault) throw new Failure(`The calibration ends here: ${fault.replace(/\.$/, '')}. Start it again.`);
  }
}
