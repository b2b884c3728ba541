import { distanceBetween, type Point } from '../../geometry/pose.js';
import type { Area } from '../../world/world.js';
import { zoneContains, zoneMeetsSegment } from '../../world/zones.js';

/** Centimetres. A twin moves by a few with each report. What jumps further was put there, and passed nothing. */
const LONGEST_STRIDE = 10;

/** The way that a robot's axle took in the last step. A zone may be narrower than that. */
export class Stride {
  #from: Point;
  #to: Point;

  constructor(readonly robot: Point) {
    this.#from = this.#to = { x: robot.x, y: robot.y };
  }

  /** Once after each step. */
  update(): void {
    this.#from = this.#to;
    this.#to = { x: this.robot.x, y: this.robot.y };
  }

  touches(zone: Area): boolean {
    const isJump = distanceBetween(this.#from, this.#to) > LONGEST_STRIDE;
    return zoneMeetsSegment(zone, isJump ? this.#to : this.#from, this.#to);
  }

  enters(zone: Area): boolean {
    return this.touches(zone) && !zoneContains(zone, this.#from);
  }
}
