import type { Client, Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { isAtRest, sameWheels, type Wheels } from '../../geometry/wheels.js';

/** The leases by which a program, or a client that writes motor targets by hand, moves one robot. */
export class WheelControl {
  readonly #robot: BridgeRobot;
  readonly #onProgramLost: (reason: string) => void;
  #program: Lease | undefined;
  #byHand: { readonly client: Client; readonly lease: Lease } | undefined;

  constructor(robot: BridgeRobot, onProgramLost: (reason: string) => void) {
    this.#robot = robot;
    this.#onProgramLost = onProgramLost;
  }

  /** Refuses a client that a lock or a group keeps out. */
  checkReservation(client: Client | undefined): void {
    if (this.#robot.reservation.objectionTo(client)) this.#robot.checkFree(client);
  }

  /** Refuses if `takeForProgram` would. */
  checkForProgram(client: Client | undefined): void {
    const robot = this.#robot;
    robot.checkMayStart();
    if (this.#program?.held || this.#byHand?.lease.held) this.checkReservation(client);
    else robot.checkFree(client);
  }

  takeForProgram(client: Client | undefined): void {
    this.checkForProgram(client);
    if (this.#program?.held) return;
    this.releaseByHand();
    this.#program = this.#robot.take({
      label: 'an Aseba program',
      client,
      yields: false,
      timesOut: false,
      isProgram: true,
      virtualOnly: !this.#robot.physical,
      onLost: this.#onProgramLost,
    });
  }

  /** A halt that leaves the program its robot, as a reset does to a virtual one, needs a new command. */
  driveForProgram(speeds: Wheels): void {
    const { haltReason, command } = this.#robot;
    if (haltReason || !sameWheels(speeds, command)) this.#program?.setSpeed(speeds);
  }

  releaseProgram(): void {
    this.#program?.release();
  }

  driveByHand(speeds: Wheels, client: Client): void {
    const robot = this.#robot;
    robot.checkMayStart();
    if (!this.#byHand?.lease.held || this.#byHand.client !== client) {
      const lease = robot.take({
        label: client.label,
        client,
        timesOut: true,
        virtualOnly: !robot.physical,
        // An idle connection holds no robot.
        get yields() {
          return isAtRest(robot.command);
        },
      });
      this.#byHand = { client, lease };
    }
    this.#byHand.lease.setSpeed(speeds);
  }

  /** Only the client that set the wheels keeps them turning. */
  noteAlive(client: Client | undefined): void {
    if (client && this.#byHand?.client === client) this.#byHand.lease.renew();
  }

  /** With a client, only if it was that one which drove. */
  releaseByHand(client?: Client): void {
    if (!client || this.#byHand?.client === client) this.#byHand?.lease.release();
  }
}
