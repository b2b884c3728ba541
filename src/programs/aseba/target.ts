import type { Description } from '../../aseba/description.js';
import { isQuery, type Message } from '../../aseba/messages.js';
import type { Button } from '../../aseba/thymio/firmware.js';
import type { Client, Lease } from '../../bridge/control.js';
import { AT_REST, isAtRest, type Wheels } from '../../geometry/wheels.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { Ending } from '../program.js';
import { AsebaProgram } from './program.js';
import type { Runtime } from './runtime.js';

/** The top of `mic.intensity`. */
const CLAP_INTENSITY = 255;
/** On the robot these zero the motor targets, or are how a tool stops it. */
const STOPPERS: Message['type'][] = ['setBytecode', 'reset', 'stop', 'reboot'];

/** A Thymio as the node that tools talk to. They may debug its program, or drive by writing its motor targets. */
export class AsebaTarget extends AsebaProgram {
  readonly #clients = new Set<Client>();
  #byHand: Lease | undefined;
  #inPause: { readonly client: Client; readonly speeds: Wheels } | undefined;

  get isOnline(): boolean {
    return !this.robot.physical || this.robot.physical.device.driver !== undefined;
  }

  /** The client that has set the wheels by writing their targets. */
  get driverByHand(): Client | undefined {
    return this.#byHand?.held ? this.#byHand.controller.client : this.#inPause?.client;
  }

  protected get speedsInPause(): Wheels | undefined {
    return this.#inPause?.speeds;
  }

  protected get hasTools(): boolean {
    return this.#clients.size > 0;
  }

  protected override get replacesController(): boolean {
    return super.replacesController || this.#byHand?.held === true;
  }

  pause(client?: Client): void {
    this.take(this.command('pause'), client);
  }

  /** It also stops wheels that were set by hand. */
  override stop(client?: Client, reason?: string): void {
    if (client) this.checkReservation(client);
    this.#obey(this.updateRuntime(), this.command('stop'), client, reason);
  }

  /** Without `pressed`, a short press. Like a finger on the robot, this and the next three need no lock. */
  press(button: Button, pressed?: boolean): void {
    this.#online().inputs.press(button, pressed);
    this.settle();
  }

  tap(): void {
    this.#online().node.tap();
  }

  clap(): void {
    this.#online().node.hearNoise(CLAP_INTENSITY);
  }

  remoteControl(address: number, command: number): void {
    this.#online().node.hearRemoteControl(address, command);
  }

  /** Takes any Aseba message. A robot that is offline answers no query. */
  receive(message: Message, client: Client): void {
    if ('target' in message && message.target !== this.nodeId) return;
    this.hearFrom(client);
    if (this.isOnline || !isQuery(message)) this.take(message, client);
  }

  /** Puts the client's command timeout off, and keeps the sensors' variables fresh until it is forgotten. */
  hearFrom(client: Client): void {
    this.#clients.add(client);
    // Only the client that set the wheels keeps them turning.
    if (client === this.driverByHand) (this.#inPause ? this.lease : this.#byHand)?.renew();
    if (this.needsSteps) this.updateRuntime();
    else this.updateSensors();
    this.settle();
  }

  /** A program runs on without its loader, but wheels that a client drove by hand stop. */
  forget(client: Client): void {
    this.#clients.delete(client);
    if (client === this.driverByHand) this.#stopDrivingByHand();
    this.settle();
  }

  /** Lets go of the buttons that were pressed from afar. */
  releaseButtons(): void {
    if (!this.robot.physical) this.runtime?.inputs.follow(undefined);
  }

  protected take(message: Message, client: Client | undefined): void {
    const runtime = this.#online();
    checkMessage(message, this.description);
    if (!isQuery(message)) this.checkReservation(client);
    if (runtime.isStartedBy(message)) this.takeRobot(client);
    this.#obey(runtime, message, client);
  }

  protected override takeRobot(client: Client | undefined): void {
    this.checkMayTake(client);
    this.#inPause = undefined;
    this.#byHand?.release();
    super.takeRobot(client);
  }

  protected override noteEnding(ending: Ending): void {
    this.#inPause = undefined;
    super.noteEnding(ending);
  }

  #obey(runtime: Runtime, message: Message, client: Client | undefined, stopReason?: string): void {
    if (STOPPERS.includes(message.type)) this.#stopDrivingByHand();
    // The targets stay, as they do when a running program is paused.
    if (message.type === 'pause') this.#inPause = undefined;
    const wheels = runtime.wheelsSetBy(message);
    // Refused first, or a paused program would keep the targets and start with them.
    if (wheels.length > 0) this.robot.checkMayStart();
    runtime.receive(message, stopReason);
    if (wheels.length > 0 && client) {
      if (runtime.isActive) this.#driveInPause(runtime.targets, wheels, client);
      else this.#driveByHand(runtime.targets, client);
    }
    this.settle();
  }

  /** A wheel that the client has not set stays at rest, whatever the program left in its target. */
  #driveInPause(targets: Wheels, wheels: readonly (keyof Wheels)[], client: Client): void {
    const speeds = { ...(this.speedsInPause ?? AT_REST) };
    for (const wheel of wheels) speeds[wheel] = targets[wheel];
    this.#inPause = isAtRest(speeds) ? undefined : { client, speeds };
    this.lease?.renew();
  }

  #driveByHand(speeds: Wheels, client: Client): void {
    const { robot } = this;
    if (!this.#byHand?.held || client !== this.driverByHand)
      this.#byHand = robot.take({
        label: client.label,
        client,
        // An idle connection holds no robot.
        get kind() {
          return isAtRest(robot.command) ? 'background' : 'driver';
        },
      });
    this.#byHand.setSpeed(speeds);
  }

  #stopDrivingByHand(): void {
    this.#byHand?.release();
    if (this.#inPause) this.runtime?.clearTargets();
    this.#inPause = undefined;
  }

  #online(): Runtime {
    if (this.isOnline) return this.updateRuntime();
    throw new Refusal(`${quote(this.robot.name)} is offline. Check its cable and its battery.`, 'conflict');
  }
}

/** The VM would halt for these, and a client that may only look must not be able to end a program. */
function checkMessage(message: Message, { variablesSize }: Description): void {
  if (message.type === 'bootloader')
    throw new Refusal('robobridge does not pass firmware updates on. Connect to the robot directly.');
  if (message.type !== 'getVariables' && message.type !== 'setVariables') return;
  const end = message.start + (message.type === 'getVariables' ? message.count : message.values.length);
  if (end > variablesSize)
    throw new Refusal(
      `Words ${message.start} to ${end} are not within the robot’s ${variablesSize} variables.`,
    );
}
