import type { Wheels } from '../../geometry/wheels.js';
import { Failure } from '../../support/errors.js';
import { toInt16 } from '../../support/numbers.js';
import { quote } from '../../support/text.js';
import { type Description, firstFreeAddress, indexByName, variableSpans } from '../description.js';
import { localEventId } from '../opcodes.js';

export const PROXIMITY_SENSORS = 7;
export const GROUND_SENSORS = 2;

/** The guard's words, from the robot's first free one. One read is a report, and one write gives orders. */
const BLOCK = {
  // Scratch.
  left: 1,
  right: 1,
  sum: 1,
  turn: 1,
  coasting: 1,
  tapsSeen: 1,
  heardSeen: 1,
  // The report begins with what a client's program writes...
  wantedLeft: 1,
  wantedRight: 1,
  commOn: 1,
  // ...and goes on with what the check word covers.
  signature: 1,
  runs: 1,
  trips: 1,
  leftLow: 1,
  leftHigh: 1,
  rightLow: 1,
  rightHigh: 1,
  proximity: PROXIMITY_SENSORS,
  ground: GROUND_SENSORS,
  battery: 1,
  commToSend: 1,
  check: 1,
  // The orders. The extras that follow them belong to the loaded program.
  age: 1,
  key: 1,
  lowestSum: 1,
  highestSum: 1,
  lowestTurn: 1,
  highestTurn: 1,
  extras: 0,
};

/** Makes a block of zeros fail its check. */
export const CHECK_SEED = 0x2b5;
/** An odometer is two words: this many low bits, and sixteen high ones. */
export const ODOMETER_LOW_BITS = 10;

/** Bounds on right + left and on right - left, in the firmware's units. */
export type TargetLimits = readonly [
  lowestSum: number,
  highestSum: number,
  lowestTurn: number,
  highestTurn: number,
];

export function exactly({ left, right }: Wheels): TargetLimits {
  return [right + left, right + left, right - left, right - left];
}

/** What the guard wrote in its latest run. */
export interface Report {
  /** Tells one load of the guard from another. */
  readonly signature: number;
  readonly runs: number;
  /** How often the heartbeat has failed. The wheels turn only while the host's key equals this. */
  readonly trips: number;
  /** Sums of the measured speeds, one term a run. */
  readonly odometer: Wheels;
  readonly wanted: Wheels;
  readonly proximity: readonly number[];
  readonly ground: readonly number[];
  /** The sum of the two `_vbat` readings, or 0 where there are none. */
  readonly battery: number;
  /** The program's `prox.comm.tx`, while it has `prox.comm` on. */
  readonly commToSend: number | undefined;
}

/** Lays named runs of words end to end. */
export function layOut<Name extends string>(
  sizes: Record<Name, number>,
  start: number,
): Record<Name, number> {
  const addresses = { ...sizes };
  for (const name in sizes) {
    addresses[name] = start;
    start += sizes[name];
  }
  return addresses;
}

/** Where everything that the guard touches lies in one robot. */
export class GuardMemory {
  readonly at: Readonly<Record<keyof typeof BLOCK, number>>;
  readonly start: number;
  readonly reportStart: number;
  readonly reportSize: number;
  /** The firmware's own variables. Each pair is left, then right. */
  readonly real: Readonly<Record<'targets' | 'speeds' | 'proximity' | 'ground', number>>;
  readonly battery: number | undefined;
  readonly commToSend: number | undefined;
  readonly commReceived: number | undefined;
  readonly motorEvent: number;

  constructor(readonly description: Description) {
    this.start = firstFreeAddress(description);
    this.at = layOut(BLOCK, this.start);
    this.reportStart = this.at.wantedLeft;
    this.reportSize = this.at.age - this.reportStart;
    const spans = variableSpans(description);
    const lacks = (name: string): never => {
      throw new Failure(
        `the Aseba node ${quote(description.name)} has no ${name}, so it is not a Thymio II. Check the address.`,
      );
    };
    const addressOf = (name: string): number => spans.get(name)?.address ?? lacks(name);
    this.real = {
      targets: addressOf('motor.left.target'),
      speeds: addressOf('motor.left.speed'),
      proximity: addressOf('prox.horizontal'),
      ground: addressOf('prox.ground.delta'),
    };
    this.battery = spans.get('_vbat')?.address;
    this.commToSend = spans.get('prox.comm.tx')?.address;
    this.commReceived = spans.get('prox.comm.rx')?.address;
    this.motorEvent = this.eventId('motor') ?? lacks('motor event');
  }

  eventId(name: string): number | undefined {
    const index = indexByName(this.description.events, name);
    return index === undefined ? undefined : localEventId(index);
  }

  /** The words from `start` up to the orders, as they must be before a guard's first run. */
  freshBlock(signature: number): number[] {
    const words = new Array<number>(this.at.age - this.start).fill(0);
    words[this.at.signature - this.start] = signature;
    words[this.at.check - this.start] = toInt16(CHECK_SEED + signature);
    return words;
  }

  /** Two words of a report, unchecked. `words` begin at `reportStart`, here and in `readReport`. */
  progressIn(words: readonly number[]): Partial<Pick<Report, 'signature' | 'runs'>> {
    const [signature, runs] = words.slice(this.at.signature - this.reportStart);
    return { signature, runs };
  }

  /** Nothing if the words were garbled on their way, or are not a guard's. */
  readReport(words: readonly number[]): Report | undefined {
    const { at } = this;
    const word = (address: number): number => words[address - this.reportStart] ?? NaN;
    const run = (address: number, size: number): number[] =>
      words.slice(address - this.reportStart, address - this.reportStart + size);
    const sum = run(at.signature, at.check - at.signature).reduce(
      (total, value) => total + value,
      CHECK_SEED,
    );
    if (toInt16(sum) !== word(at.check)) return undefined;
    return {
      signature: word(at.signature),
      runs: word(at.runs),
      trips: word(at.trips),
      odometer: {
        left: (word(at.leftHigh) << ODOMETER_LOW_BITS) + word(at.leftLow),
        right: (word(at.rightHigh) << ODOMETER_LOW_BITS) + word(at.rightLow),
      },
      wanted: { left: word(at.wantedLeft), right: word(at.wantedRight) },
      proximity: run(at.proximity, PROXIMITY_SENSORS),
      ground: run(at.ground, GROUND_SENSORS),
      battery: word(at.battery),
      commToSend: word(at.commOn) === 0 ? undefined : word(at.commToSend),
    };
  }
}

/** What the odometers gained between two reports of one load, across their wrap-around. */
export function odometerGain(earlier: Report, later: Report): Wheels {
  const spareBits = 16 - ODOMETER_LOW_BITS;
  const gain = (wheel: keyof Wheels): number =>
    ((later.odometer[wheel] - earlier.odometer[wheel]) << spareBits) >> spareBits;
  return { left: gain('left'), right: gain('right') };
}
