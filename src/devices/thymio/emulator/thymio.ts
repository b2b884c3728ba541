import { Decoder, encode } from '../../../aseba/codec.js';
import type { Message } from '../../../aseba/messages.js';
import { type MediaCall, type MediaResult, SimulatedMedia } from '../../../aseba/thymio/media.js';
import { ThymioNode } from '../../../aseba/thymio/node.js';
import { firmwarePace } from '../../../aseba/thymio/pace.js';
import { SdCard } from '../../../aseba/thymio/sd-card.js';
import { AT_REST, type Wheels } from '../../../geometry/wheels.js';
import { Random } from '../../../support/random.js';
import { Chassis } from '../../emulation/chassis.js';
import { EMULATOR_STEP, type EmulatedRobot } from '../../emulation/emulator.js';

/** What the ground sensors read on a light table. */
const LIGHT_TABLE = 900;
/** What each of the two `_vbat` readings gives for a battery at 3.9 V. */
const BATTERY = 776;
/** The first two settings scale the left and the right motor, and this leaves one as it is. */
const NEUTRAL_CALIBRATION = 256;
const SETTINGS_WORDS = 16;
const SOUNDS_REMEMBERED = 100;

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
  /** Microseconds that one step of the VM takes. */
  readonly stepTime?: number;
  readonly hasCard?: boolean;
}

/** Remembers what it was told to play. */
class Loudspeaker extends SimulatedMedia {
  readonly sounds: MediaCall[] = [];

  override call(call: MediaCall, answer: (result: MediaResult) => void): void {
    if (call.name.startsWith('sound.') && this.sounds.push(call) > SOUNDS_REMEMBERED) this.sounds.shift();
    super.call(call, answer);
  }
}

/** A Thymio II at the end of a cable, with the real one's habits and its firmware's timing. */
export class EmulatedThymio implements EmulatedRobot {
  readonly chassis: Chassis;
  readonly node: ThymioNode;
  readonly proximity = [0, 0, 0, 0, 0, 0, 0];
  readonly ground = [LIGHT_TABLE, LIGHT_TABLE];
  /** Change the items to tilt or warm it. */
  readonly otherSensors = {
    acc: [0, 0, 23],
    temperature: [220],
    'mic.intensity': [0],
    _vbat: [BATTERY, BATTERY],
  };
  /** A program that changes these spoils the robot for good, as the firmware may flash them at power-off. */
  readonly settings = new Int16Array(SETTINGS_WORDS).fill(NEUTRAL_CALIBRATION, 0, 2);
  readonly card = new SdCard();
  /** The latest calls of the `sound.*` natives. */
  readonly sounds: readonly MediaCall[];
  /** How often anything has written its flash. */
  flashWrites = 0;
  readonly #wheelScale: number;
  #targets = AT_REST;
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
    stepTime,
    hasCard = true,
  }: ThymioOptions = {}) {
    const random = new Random(seed, 'measured speeds');
    const media = new Loudspeaker(hasCard ? () => this.card : undefined);
    // Speed is measured as back-EMF, which at rest flickers between 0 and -1.
    const measure = (wheel: keyof Wheels): number => {
      const speed = this.chassis.speeds[wheel];
      return speed !== 0
        ? speed / this.#scaleOf(wheel) + random.gaussian(speedNoise)
        : -Number(random.chance(0.5));
    };
    this.chassis = new Chassis(axle, motorLag);
    this.sounds = media.sounds;
    this.#wheelScale = wheelScale;
    this.#storedProgram = storedProgram;
    this.node = new ThymioNode(
      {
        media,
        settings: this.settings,
        send: (message) => this.#send?.(encode(message)),
        drive: (targets) => this.#drive(targets),
        speeds: () => ({ left: measure('left'), right: measure('right') }),
        infrared: () => this,
        otherSensors: () => this.otherSensors,
        writeFlash: (program) => {
          this.flashWrites++;
          this.#storedProgram = program ?? this.#storedProgram;
        },
        restarted: () => (this.#awaitingHost = true),
      },
      { firmware, nodeId, seed, pace: firmwarePace(firmware, stepTime) },
    );
  }

  /** A copy of a firmware variable's words. */
  variable(name: string): number[] {
    return Array.from(this.node.variable(name));
  }

  /** Until a host appears, its radio passes on nothing but a call for nodes. */
  get awaitsHost(): boolean {
    return this.#awaitingHost;
  }

  /** A cable's DTR tells it of the host, but opening a dongle's port does not. */
  connect(send: (bytes: Uint8Array) => void, isRadio = false): void {
    this.#send = send;
    this.#decoder = new Decoder();
    if (!isRadio) this.#noticeHost();
  }

  /** The program and the wheels carry on. */
  disconnect(): void {
    this.#send = this.#decoder = undefined;
    this.node.dropMessages();
  }

  receive(bytes: Uint8Array): void {
    for (const message of this.#decoder?.push(bytes) ?? []) {
      // The firmware cannot find the next frame again once it has lost its place.
      if (message.type === 'malformed') return void (this.#decoder = undefined);
      this.#take(message);
    }
  }

  /** The wheels are measured at the very moment of each `motor` event, which falls between two steps. */
  step(): void {
    for (let left = Math.round(EMULATOR_STEP * 1e6); left > 0;) {
      const microseconds = Math.min(left, this.node.untilMotorEvent);
      this.chassis.advance(microseconds / 1e6);
      this.node.advance(microseconds);
      left -= microseconds;
    }
    this.#drive(this.#targets);
  }

  /** A port that is open stays open, and the stored program starts with the next message. */
  reboot(): void {
    this.node.dropMessages();
    this.node.boot();
    this.#awaitingHost = true;
    if (this.#send) this.#decoder = new Decoder();
  }

  #drive(targets: Wheels): void {
    this.#targets = targets;
    this.chassis.targets = {
      left: targets.left * this.#scaleOf('left'),
      right: targets.right * this.#scaleOf('right'),
    };
  }

  #scaleOf(wheel: keyof Wheels): number {
    return (this.#wheelScale * (this.settings[wheel === 'left' ? 0 : 1] ?? 0)) / NEUTRAL_CALIBRATION;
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
