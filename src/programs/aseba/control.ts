import type { Client, Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { AT_REST, isAtRest, sameWheels, type Wheels } from '../../geometry/wheels.js';

/** The leases by which a program, or a client that writes motor targets by hand, moves one robot. */
export class WheelControl {
  readonly #robot: BridgeRobot;
  readonly #onProgramLost: (reason: string) => void;
  readonly #onPauseLeft: () => void;
  #program: Lease | undefined;
  #byHand: { readonly client: Client; readonly lease: Lease } | undefined;
  /** A robot obeys its targets whatever its program's state, so a client may drive by a paused program's lease. */
  #inPause: { readonly client: Client; readonly speeds: Wheels } | undefined;

  /** `onPauseLeft` comes when the client that drove in a pause no longer does. */
  constructor(robot: BridgeRobot, onProgramLost: (reason: string) => void, onPauseLeft: () => void) {
    this.#robot = robot;
    this.#onProgramLost = onProgramLost;
    this.#onPauseLeft = onPauseLeft;
  }

  get driverByHand(): Client | undefined {
    return this.#byHand?.lease.held ? this.#byHand.client : this.#inPause?.client;
  }

  get speedsInPause(): Wheels {
    return this.#inPause?.speeds ?? AT_REST;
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
    this.#inPause = undefined;
    if (this.#program?.held) return;
    this.releaseByHand();
    const isDrivenInPause = (): boolean => this.#inPause !== undefined;
    this.#program = this.#robot.take({
      label: 'an Aseba program',
      client,
      yields: false,
      get timesOut() {
        return isDrivenInPause();
      },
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
    this.#inPause = undefined;
    this.#program?.release();
  }

  /** A wheel that the client has not set stays at rest, whatever the program left in its target. */
  driveInPause(targets: Wheels, wheels: readonly (keyof Wheels)[], client: Client): void {
    const speeds = { ...this.speedsInPause };
    for (const wheel of wheels) speeds[wheel] = targets[wheel];
    this.#inPause = isAtRest(speeds) ? undefined : { client, speeds };
    this.#program?.renew();
  }

  /** The targets stay, as they do when a running program is paused. */
  endDrivingInPause(): void {
    this.#inPause = undefined;
  }

  driveByHand(speeds: Wheels, client: Client): void {
    const robot = this.#robot;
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
    if (client && this.#inPause?.client === client) this.#program?.renew();
  }

  /** With a client, only if it was that one which drove. */
  releaseByHand(client?: Client): void {
    if (!client || this.#byHand?.client === client) this.#byHand?.lease.release();
    if (!this.#inPause || (client && this.#inPause.client !== client)) return;
    this.#inPause = undefined;
    this.#onPauseLeft();
  }
}
