import { EventEmitter } from 'node:events';
import type { Message } from '../../aseba/messages.js';
import { INIT_EVENT } from '../../aseba/opcodes.js';
import { forwardPart, isAtRest, sameWheels, type Wheels } from '../../geometry/wheels.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { type Port, VirtualPort } from './virtual-port.js';

/** Steps of the arena. Programs read their sensors every tenth, so they are never far behind. */
const STEPS_PER_REFRESH = 4;
/** A contact is a new tap after this many steps without one. */
const STEPS_BETWEEN_TAPS = 30;
/** Tools such as asebahttp load one of these as they connect. */
const EMPTY_PROGRAMS = [[1], [3, INIT_EVENT, 3, 0]].map(String);
const STARTERS: Message['type'][] = ['setBytecode', 'reset', 'run', 'step'];

export interface AsebaClient {
  readonly label: string;
}

interface TargetEvents {
  message: [message: Message];
  /** Another kind of Thymio has taken its place, so what clients know of its variables no longer holds. */
  replaced: [];
  transmit: [value: number];
}

/** One Thymio as an Aseba target, virtual or physical, and the rules by which programs control it. */
export class AsebaTarget extends EventEmitter<TargetEvents> {
  readonly #bridge: Bridge;
  #virtualPort: VirtualPort | undefined;
  #port: Port | undefined;
  /** What the node behind the port is. A robot that no client ever spoke to has none, and costs nothing. */
  #identity: string | undefined;
  #isAwake = false;
  #program: Lease | undefined;
  #programIsEmpty = false;
  /** The client that writes motor targets by hand, and the one whose message is being handled. */
  #driver: { readonly client: AsebaClient; readonly lease: Lease } | undefined;
  #speaker: AsebaClient | undefined;
  #steps = 0;
  #touchedAt = -Infinity;
  #ledsShown = '';

  constructor(
    bridge: Bridge,
    readonly robot: BridgeRobot,
    readonly nodeId: number,
  ) {
    super();
    this.#bridge = bridge;
  }

  /** Takes a client's message. One that the robot's other users rule out gets a `Refusal`. */
  receive(message: Message, client: AsebaClient): void {
    if ('target' in message && message.target !== this.nodeId) return;
    this.#isAwake = true;
    const port = this.#followRobot();
    const starts = STARTERS.includes(message.type);
    if (starts) this.#takeForProgram();
    if (message.type === 'setBytecode' && message.start === 0) {
      this.#programIsEmpty = EMPTY_PROGRAMS.includes(String(message.words));
    }
    if (message.type === 'stop') this.#driver?.lease.release();
    if (!port) return;

    this.#speaker = client;
    port.receive(message);
    // An empty program does nothing, so it must not hold the robot or lift the command timeout.
    if (starts && this.#programIsEmpty)
      port.receive({ type: 'stop', source: message.source, target: this.nodeId });
    this.#followProgram(port);
  }

  /** A program runs on without its loader, but wheels that a client drove by hand stop. */
  forget(client: AsebaClient): void {
    if (this.#driver?.client === client) this.#driver.lease.release();
  }

  hear(value: number, intensities: readonly number[]): void {
    this.#port?.hear(value, intensities);
  }

  step(): void {
    const port = this.#isAwake ? this.#followRobot() : undefined;
    if (!port) return;
    if (++this.#steps % STEPS_PER_REFRESH === 0) this.#refresh();
    if (this.#isTouching()) {
      if (this.#steps - this.#touchedAt > STEPS_BETWEEN_TAPS) port.tap();
      this.#touchedAt = this.#steps;
    }
    if (port === this.#virtualPort) this.#virtualPort.step();
    this.#followProgram(port);
  }

  close(reason: string): void {
    this.#driver?.lease.release();
    this.#port?.end(reason);
    this.#port?.removeAllListeners();
    this.#program?.release();
  }

  /** The port of what the robot is now: virtual, physical, or none while it is offline. */
  #followRobot(): Port | undefined {
    const { robot } = this;
    const driver = robot.physical?.device.driver;
    if (!robot.physical) this.#virtualPort ??= new VirtualPort(robot, this.nodeId, this.#bridge.options.seed);
    const port: Port | undefined = robot.physical ? driver?.programs : this.#virtualPort;
    if (port === this.#port) return port;

    this.close(robot.physical && driver ? 'a physical robot took its place' : 'the robot went offline');
    this.#port = port;
    robot.topColor = undefined;
    if (!port) return void this.emit('message', { type: 'disconnected', source: this.nodeId });
    const identity = driver?.description ?? 'virtual';
    if ((this.#identity ?? identity) !== identity) this.emit('replaced');
    this.#identity = identity;

    if (driver?.programs) driver.programs.nodeId = this.nodeId;
    port.on('message', (message) => this.emit('message', message));
    port.on('transmit', (value) => this.emit('transmit', value));
    port.on('targets', (speeds) => this.#driveByHand(speeds));
    port.on('ended', (reason) => {
      if (this.#program?.held && !this.#programIsEmpty)
        this.#bridge.options.log.info(`The Aseba program of ${robot.name} has ended: ${reason}.`);
      this.#program?.release();
    });
    this.#refresh();
    return port;
  }

  #takeForProgram(): void {
    const { robot } = this;
    this.#checkMayMove();
    if (this.#program?.held) return;
    this.#driver?.lease.release();
    this.#program = robot.take({
      label: 'an Aseba program',
      yields: false,
      timesOut: false,
      isProgram: true,
      virtualOnly: !robot.physical,
      onLost: (reason) => this.#port?.end(reason),
    });
  }

  #followProgram({ state, wanted }: Port): void {
    const lease = this.#program;
    if (!lease?.held) return;
    if (state === 'none' || state === 'stopped') lease.release();
    else if (this.robot.haltReason || !sameWheels(wanted, this.robot.command)) lease.setSpeed(wanted);
  }

  #driveByHand(speeds: Wheels): void {
    const { robot } = this;
    const client = this.#speaker;
    if (!client) return;
    this.#checkMayMove();
    if (this.#driver?.client !== client || !this.#driver.lease.held) {
      const lease = robot.take({
        label: client.label,
        timesOut: true,
        virtualOnly: !robot.physical,
        // An idle connection holds no robot.
        get yields() {
          return isAtRest(robot.command);
        },
      });
      this.#driver = { client, lease };
    }
    this.#driver.lease.setSpeed(speeds);
  }

  #checkMayMove(): void {
    this.robot.checkMayStart();
    if (!this.#port)
      throw new Refusal(`${quote(this.robot.name)} is offline. Check its cable and its battery.`);
  }

  /** A physical robot is told what it senses, and a virtual one shows its LEDs. */
  #refresh(): void {
    const { robot } = this;
    if (robot.physical) return robot.physical.device.driver?.programs?.setReadings(robot.sense());
    const leds = this.#virtualPort?.node.leds;
    const shown = `${leds?.intensities.join()} ${leds?.topColor.join()}`;
    if (!leds || shown === (this.#ledsShown ||= shown)) return;
    this.#ledsShown = shown;
    robot.lights.set(leds.intensities);
    const [red = 0, green = 0, blue = 0] = leds.topColor;
    robot.topColor = red + green + blue > 0 ? [red, green, blue] : undefined;
  }

  /** A real robot is stopped just short of what it would hit, and that counts. */
  #isTouching(): boolean {
    const { body, physical, command } = this.robot;
    if (body.touchedAt >= this.#bridge.arena.steps - 1) return true;
    const isHeld = physical?.contact === 'held by an obstacle';
    return isHeld && forwardPart(command) !== 0 && forwardPart(physical.twin.sent.current) === 0;
  }
}
