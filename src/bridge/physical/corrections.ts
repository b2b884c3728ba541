import { type Pose, wrapAngle } from '../../geometry/pose.js';
import type { Deviation } from './sighting.js';

/** Seconds over which corrections are added up. */
export const CORRECTION_SPAN = 10;

/** How far sightings have lately moved a twin from where its wheels had it. */
export class Corrections {
  readonly #shifts: (Pose & { readonly time: number })[] = [];

  add(from: Pose, to: Pose, time: number): void {
    this.#shifts.push({ x: to.x - from.x, y: to.y - from.y, angle: wrapAngle(to.angle - from.angle), time });
    while ((this.#shifts[0]?.time ?? time) < time - CORRECTION_SPAN) this.#shifts.shift();
  }

  /** Opposite shifts cancel, so that the noise of a robot at rest adds up to nothing. */
  total(now: number): Deviation {
    const recent = this.#shifts.filter(({ time }) => time >= now - CORRECTION_SPAN);
    const sum = (part: keyof Pose): number => recent.reduce((total, shift) => total + shift[part], 0);
    return { position: Math.hypot(sum('x'), sum('y')), angle: Math.abs(wrapAngle(sum('angle'))) };
  }
}
