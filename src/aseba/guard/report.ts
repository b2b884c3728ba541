import type { Wheels } from '../../geometry/wheels.js';
import { toInt16 } from '../../support/numbers.js';
import type { NamedWords } from '../thymio/peripherals.js';
import type { GuardMemory } from './memory.js';

/** Makes a block of zeros fail its check. */
export const CHECK_SEED = 0x2b5;
/** An odometer is two words: this many low bits, and sixteen high ones. */
export const ODOMETER_LOW_BITS = 10;

/** What the guard wrote in its latest run. */
export interface Report {
  /** Tells one load of the guard from another. */
  readonly signature: number;
  readonly runs: number;
  /** How often the heartbeat has failed. The wheels turn only while the host's key equals this. */
  readonly trips: number;
  /** Sums of the measured speeds, one term a run. */
  readonly odometer: Wheels;
  readonly sensors: NamedWords;
  /** The sum of the two `_vbat` readings, or 0 where there are none. */
  readonly battery: number;
  /** `mic.intensity` at the latest `mic` event. */
  readonly noise: number;
  /** Packed counts, which `countGain` takes apart. */
  readonly buttons: number;
  readonly events: number;
  /** The id of the latest call that was carried out, and its result. */
  readonly callDone: number;
  readonly callResult: number;
}

/** The words from the guard's first to the end of its report, as they must be before its first run. */
export function freshBlock({ at, start }: GuardMemory, signature: number): number[] {
  const words = new Array<number>(at.check + 1 - start).fill(0);
  words[at.signature - start] = signature;
  words[at.check - start] = toInt16(CHECK_SEED + signature);
  return words;
}

/** `words` begin at `reportStart`. Gives nothing if they were garbled on their way, or are not a guard's. */
export function readReport(memory: GuardMemory, words: readonly number[]): Report | undefined {
  const { at, reportStart } = memory;
  const word = (address: number): number => words[address - reportStart] ?? NaN;
  const run = (address: number, size: number): number[] =>
    words.slice(address - reportStart, address - reportStart + size);
  const sum = run(reportStart, at.check - reportStart).reduce((total, value) => total + value, CHECK_SEED);
  if (toInt16(sum) !== word(at.check)) return undefined;
  return {
    signature: word(at.signature),
    runs: word(at.runs),
    trips: word(at.trips),
    odometer: {
      left: (word(at.leftHigh) << ODOMETER_LOW_BITS) + word(at.leftLow),
      right: (word(at.rightHigh) << ODOMETER_LOW_BITS) + word(at.rightLow),
    },
    sensors: Object.fromEntries(memory.sensors.map(({ name, size, copy }) => [name, run(copy, size)])),
    battery: word(at.battery),
    noise: word(at.noise),
    buttons: word(at.buttons),
    events: word(at.events),
    callDone: word(at.callDone),
    callResult: word(at.callResult),
  };
}

/** What the odometers gained between two reports of one load, across their wrap-around. */
export function odometerGain(earlier: Report, later: Report): Wheels {
  const spareBits = 16 - ODOMETER_LOW_BITS;
  const gain = (wheel: keyof Wheels): number =>
    ((later.odometer[wheel] - earlier.odometer[wheel]) << spareBits) >> spareBits;
  return { left: gain('left'), right: gain('right') };
}

/** What one of the counts in a packed word gained, across its wrap-around. */
export function countGain(earlier: number, later: number, index: number, bits: number): number {
  return ((later >> (index * bits)) - (earlier >> (index * bits))) & (2 ** bits - 1);
}
