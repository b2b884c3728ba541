import { Decoder, encode } from '../../../aseba/codec.js';
import type { Message } from '../../../aseba/messages.js';
import { ThymioNode } from '../../../aseba/thymio/node.js';
import { scaleWheels } from '../../../geometry/wheels.js';
import { Random } from '../../../support/random.js';
import { Chassis } from '../../emulation/chassis.js';
import { EMULATOR_STEP, type EmulatedRobot } from '../../emulation/emulator.js';

/** What the ground sensors read on a light table. */
const LIGHT_TABLE = 900;
/** What each of the two `_vbat` readings gives for a battery at 3.9 V. */
const BATTERY = 776;

export interface ThymioOptions {
  readonly firmware?: number;
  readonly nodeId?: number;
  /** The motors' time constant in seconds. */
  readonly motorLag?: number;
  /** The standard deviation of each measured speed, in firmware units. */
  readonly speedNoise?: number;
  readonly seed?: number;
  /** Centimetres a second for one firmware unit of speed. */
  readonly wheelScale?: number;
  readonly axle?: number;
  /** The user's bytecode in flash. */
  readonly storedProgram?: readonly number[];
}

/** A Thymio II at the end of a cable, with the real one's habits. */
export class EmulatedThymio implements EmulatedRobot {
  readonly chassis: Chassis;
  readonly node: ThymioNode;
  readonly proximity = [0, 0, 0, 0, 0, 0, 0];
  readonly ground = [LIGHT_TABLE, LIGHT_TABLE];
  /** How often anything has written its flash. */
  flashWrites = 0;
  #storedProgram: readonly number[] | undefined;
  /** Until a host appears, a robot runs its built-in behaviours and not the stored program. */
  #awaitingHost = true;
  #send: ((bytes: Uint8Array) => void) | undefined;
  /** None while the port is closed or the parser is jammed. */
  #decoder: Decoder | undefined;

  constructor({
    firmware = 14,
    nodeId = 1,
    motorLag = 0.06,
    speedNoise = 8,
    seed = 1,
    wheelScale = 0.033,
    axle = 9.4,
    storedProgram,
  }: ThymioOptions = {}) {
    const chassis = new Chassis(axle, motorLag);
    const random = new Random(seed);
    // Speed is measured as back-EMF, which at rest flickers between 0 and -1.
    const measure = (speed: number): number =>
      speed !== 0 ? speed / wheelScale + random.gaussian(speedNoise) : -Number(random.chance(0.5));
    this.chassis = chassis;
    this.#storedProgram = storedProgram;
    this.node = new ThymioNode(
      {
        send: (message) => this.#send?.(encode(message)),
        drive: (targets) => (chassis.targets = scaleWheels(targets, wheelScale)),
        speeds: () => ({ left: measure(chassis.speeds.left), right: measure(chassis.speeds.right) }),
        proximity: () => this.proximity,
        ground: () => this.ground,
        writeFlash: (program) => {
          this.flashWrites++;
          this.#storedProgram = program ?? this.#storedProgram;
        },
        restarted: () => (this.#awaitingHost = true),
      },
      { firmware, nodeId, seed },
    );
  }

  /** A copy of a firmware variable's words. */
  variable(name: string): number[] {
    return Array.from(this.node.variable(name));
  }

  connect(send: (bytes: Uint8Array) => void): void {
    this.#send = send;
    this.#decoder = new Decoder();
    this.#noticeHost();
  }

  /** The program and the wheels carry on. */
  disconnect(): void {
    this.#send = this.#decoder = undefined;
  }

  receive(bytes: Uint8Array): void {
    for (const message of this.#decoder?.push(bytes) ?? []) {
      // The firmware cannot find the next frame again once it has lost its place.
      if (message.type === 'malformed') return void (this.#decoder = undefined);
      this.#take(message);
    }
  }

  step(): void {
    this.chassis.advance(EMULATOR_STEP);
    this.node.variable('_vbat').fill(BATTERY);
    this.node.step();
  }

  /** A port that is open stays open, and the stored program starts with the next message. */
  reboot(): void {
    this.node.boot();
    this.#awaitingHost = true;
    if (this.#send) this.#decoder = new Decoder();
  }

  #take(message: Message): void {
    this.#noticeHost();
    // The bootloader is not emulated, so any message meant for it is taken for the worst.
    if (message.type === 'bootloader') this.flashWrites++;
    this.node.receive(message);
  }

  #noticeHost(): void {
    if (!this.#awaitingHost) return;
    this.#awaitingHost = false;
    this.node.boot(this.#storedProgram);
  }
}
