import { type Pose, relativeTo, wrapAngle } from '../../geometry/pose.js';
import type { RobotSighting } from './sighting.js';

/** Seconds: the delays that are tried, and what is assumed before any evidence. */
const STEP = 0.01;
export const LONGEST_DELAY = 1;
const USUAL = { seconds: 0.1, deviation: 0.1 };
/** Seconds by which frames' arrivals and the wheels' reports scatter, whatever is known of the delay. */
const JITTER = 0.015;
/** Seconds of deviation below which the delay counts as known. */
const KNOWN_WITHIN = 0.03;
/** The share of the old evidence that each change of speed pushes out, so that a new delay is followed. */
const FORGETTING = 0.06;
/** A change of speed shows as a misfit of at least this size, within these seconds of the estimate. */
const TELLING = 1;
const NEARBY = 0.1;
/** Seconds between two sightings that are compared. */
const SHORTEST_SPAN = 0.12;
const LONGEST_SPAN = 0.6;
/** By how much a move that was seen differs from the wheels' even at the right delay: centimetres, and a share. */
const MOVE_NOISE = 0.08;
const MOVE_SHARE = 0.12;
const LEAST_MOVE = 3 * MOVE_NOISE;

const DELAYS = Array.from({ length: LONGEST_DELAY / STEP + 1 }, (_, index) => index * STEP);

/**
 * The seconds from a frame's exposure to its arrival. All robots under one camera share it.
 * Unless it is given, it is the delay at which the robots' changes of speed best match their wheels'.
 */
export class CameraDelay {
  /** For each of the delays, the negative logarithm of its likelihood. */
  #misfits = DELAYS.map(() => 0);
  #estimate = USUAL;
  #isKnown = false;

  constructor(readonly given?: number) {}

  /** Undefined until it is known. */
  get seconds(): number | undefined {
    return this.given ?? (this.#isKnown ? this.#estimate.seconds : undefined);
  }

  /** The best guess, with the standard deviation of one frame's age. */
  get age(): { seconds: number; deviation: number } {
    const { seconds, deviation } =
      this.given === undefined ? this.#estimate : { seconds: this.given, deviation: 0 };
    return { seconds, deviation: Math.hypot(deviation, JITTER) };
  }

  weigh(misfitAt: (delay: number) => number): void {
    const misfits = DELAYS.map(misfitAt);
    const least = Math.min(...misfits);
    // At rest or at a steady speed, every delay fits as well as any other.
    if (Math.max(...misfits) - least < TELLING) return;
    const isNews = misfits.some(
      (misfit, index) =>
        misfit - least >= TELLING && Math.abs(index * STEP - this.#estimate.seconds) <= NEARBY,
    );
    const kept = isNews ? 1 - FORGETTING : 1;
    this.#misfits = this.#misfits.map((old, index) => old * kept + (misfits[index] ?? 0) - least);

    const totals = this.#misfits.map(
      (misfit, index) => misfit + Math.abs(index * STEP - USUAL.seconds) / USUAL.deviation / 2,
    );
    const best = Math.min(...totals);
    const weights = totals.map((total) => Math.exp(best - total));
    const mean = (of: (delay: number) => number): number =>
      weights.reduce((sum, weight, index) => sum + weight * of(index * STEP), 0) /
      weights.reduce((sum, weight) => sum + weight);
    const seconds = mean((delay) => delay);
    this.#estimate = { seconds, deviation: Math.sqrt(mean((delay) => (delay - seconds) ** 2)) };
    this.#isKnown ||= this.#estimate.deviation < KNOWN_WITHIN;
  }
}

/** How far a robot went ahead in centimetres, and round in radians. */
export interface Move {
  readonly ahead: number;
  readonly turn: number;
}

export interface CountedMoves {
  /** Of the wheels' newest report. */
  readonly time: number;
  readonly axle: number;
  moveBetween(from: number, to: number): Move;
}

/** What was seen between two frames' arrivals. */
interface Span {
  readonly from: number;
  readonly to: number;
  readonly seen: Move;
}

/** One robot's evidence of a camera's delay. */
export class DelayEvidence {
  readonly #sightings: RobotSighting[] = [];
  /** It counts only once the robot sets out. One that is held while its wheels turn would pass for a long delay. */
  #standstill: Span | undefined;

  add(sighting: RobotSighting, wheels: CountedMoves, delay: CameraDelay): void {
    const sightings = this.#sightings;
    if (
      delay.given !== undefined ||
      sighting.arrivedAt - (sightings.at(-1)?.arrivedAt ?? -Infinity) < SHORTEST_SPAN
    )
      return;
    sightings.push(sighting);
    for (let [first, second] = sightings; first && second; [first, second] = sightings) {
      const [from, to] = [first.arrivedAt, second.arrivedAt];
      const isCounted = to <= wheels.time;
      if (!isCounted && sighting.arrivedAt - to < LONGEST_SPAN) return;
      sightings.shift();
      if (!isCounted || to - from > LONGEST_SPAN) continue;

      const span = { from, to, seen: moveOf(first.pose, second.pose) };
      const before = this.#standstill;
      this.#standstill = lengthOf(span.seen, wheels.axle) < LEAST_MOVE ? span : undefined;
      if (this.#standstill) continue;
      if (before) delay.weigh(misfitOf(before, wheels));
      delay.weigh(misfitOf(span, wheels));
    }
  }
}

function misfitOf({ from, to, seen }: Span, wheels: CountedMoves): (delay: number) => number {
  const noise = Math.hypot(MOVE_NOISE, MOVE_SHARE * lengthOf(seen, wheels.axle));
  return (delay) => {
    const { ahead, turn } = wheels.moveBetween(from - delay, to - delay);
    const miss = lengthOf({ ahead: seen.ahead - ahead, turn: seen.turn - turn }, wheels.axle);
    // A logarithm, so that a stray sighting or a push weighs little.
    return Math.log1p((miss / noise) ** 2);
  };
}

function lengthOf({ ahead, turn }: Move, axle: number): number {
  return Math.hypot(ahead, (turn * axle) / 2);
}

function moveOf(from: Pose, to: Pose): Move {
  const turn = wrapAngle(to.angle - from.angle);
  return { ahead: relativeTo({ ...from, angle: from.angle + turn / 2 }, to).x, turn };
}
