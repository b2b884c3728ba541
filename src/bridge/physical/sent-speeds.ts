import {
  addWheels,
  AT_REST,
  fasterWheel,
  sameWheels,
  scaleWheels,
  subtractWheels,
  type Wheels,
} from '../../geometry/wheels.js';

/** Seconds. A link that is silent for longer is lost anyway. */
const MEMORY = 3;
/** Seconds of path that are taken as one arc. */
const LONGEST_ARC = 0.03;
const MOST_ARCS = 100;

interface Entry {
  readonly time: number;
  readonly speeds: Wheels;
  /** At that time: the sum of all speeds sent, in centimetres, and what the lagging motors had reached. */
  readonly ordered: Wheels;
  readonly reached: Wheels;
}

/** What a real robot was sent, and from that what its motors should have done. Times are those of sending. */
export class SentSpeeds {
  /** The motors' time constant in seconds. */
  motorLag = 0;
  /** The newest speeds that the driver was given. A slow link may not have taken them yet. */
  current = AT_REST;
  #newest: Entry = { time: 0, speeds: AT_REST, ordered: AT_REST, reached: AT_REST };
  readonly #entries = [this.#newest];

  get written(): Wheels {
    return this.#newest.speeds;
  }

  /** These have gone to the wire. */
  add(time: number, speeds: Wheels): void {
    this.current = speeds;
    if (sameWheels(speeds, this.written)) return;
    this.#newest = { ...this.#at(time), speeds };
    this.#entries.push(this.#newest);
    while ((this.#entries[1]?.time ?? time) < time - MEMORY) this.#entries.shift();
  }

  /** How far the wheels roll from the moment `since` on, if they are told to stop at `now`. */
  travelToRest(since: number, now: number): Wheels {
    return subtractWheels(this.#at(now).ordered, this.#rolledAt(since));
  }

  travelBetween(from: number, to: number): Wheels {
    return subtractWheels(this.#rolledAt(to), this.#rolledAt(from));
  }

  /**
   * Cuts travel that was measured over a long gap into the arcs it was made of. As one arc, a straight
   * run and a turn on the spot would become a bend. The commands give the order; the sum stays as measured.
   */
  split(measured: Wheels, from: number, to: number): Wheels[] {
    const count = Math.min(Math.ceil((to - from) / LONGEST_ARC), MOST_ARCS);
    if (count <= 1) return [measured];
    const heardUntil = this.#lastHeard(measured, from, to);
    const rolledAfter = (arcs: number): Wheels =>
      this.#rolledAt(from + ((to - from) * arcs) / count, heardUntil);
    const expected = Array.from({ length: count }, (_, arc) =>
      subtractWheels(rolledAfter(arc + 1), rolledAfter(arc)),
    );
    const length = expected.reduce((sum, arc) => sum + fasterWheel(arc), 0);
    const error = subtractWheels(measured, expected.reduce(addWheels));
    // A robot that did something quite else, because it was held or had halted, says nothing of the order.
    if (fasterWheel(error) >= length / 2) return [measured];
    return expected.map((arc) => addWheels(arc, scaleWheels(error, fasterWheel(arc) / length)));
  }

  /** What held back the replies may have held back commands too. The travel tells which was the last to arrive. */
  #lastHeard(measured: Wheels, from: number, to: number): number {
    const end = addWheels(this.#rolledAt(from), measured);
    const times = [from, ...this.#entries.map(({ time }) => time).filter((time) => time > from && time < to)];
    const misses = times.map((time) => fasterWheel(subtractWheels(end, this.#rolledAt(to, time))));
    return times[misses.lastIndexOf(Math.min(...misses))] ?? from;
  }

  /** A first-order lag trails its orders by its time constant times its speed. */
  #rolledAt(time: number, heardUntil = time): Wheels {
    const { ordered, reached } = this.#at(time, heardUntil);
    return subtractWheels(ordered, scaleWheels(reached, this.motorLag));
  }

  #at(time: number, heardUntil = time): Entry {
    const latest = Math.min(time, heardUntil);
    const entry =
      this.#entries.findLast((earlier) => earlier.time <= latest) ?? this.#entries[0] ?? this.#newest;
    const elapsed = Math.max(0, time - entry.time);
    const remaining = this.motorLag > 0 ? Math.exp(-elapsed / this.motorLag) : 0;
    return {
      time,
      speeds: entry.speeds,
      ordered: addWheels(entry.ordered, scaleWheels(entry.speeds, elapsed)),
      reached: addWheels(entry.speeds, scaleWheels(subtractWheels(entry.reached, entry.speeds), remaining)),
    };
  }
}
