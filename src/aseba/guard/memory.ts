import { Failure } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { type Description, firstFreeAddress, indexByName, type Span, variableSpans } from '../description.js';
import { LED_NATIVE_NAMES, LED_NATIVES } from '../leds.js';
import { localEventId } from '../opcodes.js';
import { BUTTONS, FIRMWARE_MOTOR_PERIOD } from '../thymio/firmware.js';
import { WAVE_WORDS } from '../thymio/media.js';

/** The robot's variables that each report holds a copy of, with their sizes. */
const REPORTED_SENSORS = {
  'prox.horizontal': 7,
  'prox.ground.delta': 2,
  'prox.ground.reflected': 2,
  'prox.ground.ambiant': 2,
  acc: 3,
  temperature: 1,
  'rc5.address': 1,
  'rc5.command': 1,
  'mic.intensity': 1,
  'sd.present': 1,
};

/** The guard counts these events and the buttons' changes, so that a lost report loses none. */
export const COUNTED_EVENTS = ['tap', 'mic', 'rc5', 'sound.finished'] as const;
/** The bits of each count in its word of the report. A button is down while its count is odd. */
export const COUNT_BITS = { buttons: 3, events: 4 };

/** The most data of one call that fits a short message, beside the orders. */
export const CALL_WORDS = 35;

/** The guard's words, from the robot's first free one. */
const BLOCK = {
  // For its own use.
  coasting: 1,
  buttonCounts: BUTTONS.length,
  eventCounts: COUNTED_EVENTS.length,
  lastNoise: 1,
  // The report, which is one read.
  signature: 1,
  runs: 1,
  trips: 1,
  leftLow: 1,
  leftHigh: 1,
  rightLow: 1,
  rightHigh: 1,
  ...REPORTED_SENSORS,
  battery: 1,
  noise: 1,
  buttons: 1,
  events: 1,
  callDone: 1,
  callResult: 1,
  check: 1,
  // Every write holds the orders, with either the LEDs before them or a call after them. So neither delays the motors.
  leds: LED_NATIVE_NAMES.reduce((sum, name) => sum + LED_NATIVES[name].length, 0),
  ledsToSet: 1,
  age: 1,
  key: 1,
  left: 1,
  right: 1,
  micThreshold: 1,
  callId: 1,
  callFunction: 1,
  callLength: 1,
  callData: CALL_WORDS,
  // Takes what `sd.read` finds, and the parts of a wave form.
  buffer: WAVE_WORDS,
};

/** The Thymio of Aseba's playground keeps to the documented 100 Hz. */
const SIMULATED_MOTOR_PERIOD = 0.01;

/** Where everything that the guard touches lies in one robot. */
export class GuardMemory {
  readonly at: Readonly<Record<keyof typeof BLOCK, number>>;
  readonly start: number;
  readonly reportStart: number;
  readonly reportSize: number;
  /** The firmware's own variables. Each pair is left, then right. */
  readonly real: Readonly<Record<'targets' | 'speeds', number>>;
  readonly motorEvent: number;
  /** Seconds between two `motor` events, and so between two runs of the guard. */
  readonly motorPeriod: number;
  readonly isSimulated: boolean;
  /** The reported sensors that this robot has: where each lies in the firmware, and where its copy goes. */
  readonly sensors: readonly { name: string; size: number; address: number; copy: number }[];
  readonly #spans: ReadonlyMap<string, Span>;

  constructor(readonly description: Description) {
    this.#spans = variableSpans(description);
    this.start = firstFreeAddress(description);
    this.at = layOut(BLOCK, this.start);
    this.reportStart = this.at.signature;
    this.reportSize = this.at.leds - this.reportStart;
    const lacks = (name: string): never => {
      throw new Failure(
        `the Aseba node ${quote(description.name)} has no ${name}, so it is not a Thymio II. Check the address.`,
      );
    };
    const required = (name: string): number => this.addressOf(name) ?? lacks(name);
    this.real = { targets: required('motor.left.target'), speeds: required('motor.left.speed') };
    ['prox.horizontal', 'prox.ground.delta'].forEach(required);
    this.motorEvent = this.eventId('motor') ?? lacks('motor event');
    this.sensors = Object.entries(REPORTED_SENSORS).flatMap(([name, size]) => {
      const address = this.addressOf(name);
      const copy = this.at[name as keyof typeof REPORTED_SENSORS];
      return address === undefined ? [] : { name, size, address, copy };
    });
    // Every firmware has a battery gauge, and no simulator does.
    this.isSimulated = !this.#spans.has('_vbat');
    this.motorPeriod = this.isSimulated ? SIMULATED_MOTOR_PERIOD : FIRMWARE_MOTOR_PERIOD;
  }

  /** This and the next two give nothing for what the robot lacks. */
  addressOf(variable: string): number | undefined {
    return this.#spans.get(variable)?.address;
  }

  nativeIndex(name: string): number | undefined {
    return indexByName(this.description.natives, name);
  }

  eventId(name: string): number | undefined {
    const index = indexByName(this.description.events, name);
    return index === undefined ? undefined : localEventId(index);
  }
}

/** Lays named runs of words end to end. */
function layOut<Name extends string>(sizes: Record<Name, number>, start: number): Record<Name, number> {
  const addresses = { ...sizes };
  for (const name in sizes) {
    addresses[name] = start;
    start += sizes[name];
  }
  return addresses;
}
