import type { Arena } from '../arena.js';
import { STEP } from '../body.js';
import type { Robot } from '../robot.js';

/**
 * The readings of robots whose firmware refreshes them only now and then. They are taken on time whether or not
 * anyone asks, so that asking changes nothing, and at once after a placement.
 */
export class HeldReadings {
  readonly #held = new Map<Robot, number[]>();

  /** `periods` has the robots, each with its seconds between readings. */
  constructor(
    arena: Arena,
    periods: ReadonlyMap<Robot, number>,
    read: (robot: Robot, values: number[]) => number[],
  ) {
    for (const period of new Set(periods.values())) {
      const robots = [...periods.keys()].filter((robot) => periods.get(robot) === period);
      const refreshesBy = (step: number): number => Math.floor((step * STEP) / period);
      arena.afterMoves.push((wasPlaced) => {
        if (!wasPlaced && refreshesBy(arena.steps) === refreshesBy(arena.steps - 1)) return;
        for (const robot of robots) this.#held.set(robot, read(robot, this.#held.get(robot) ?? []));
      });
    }
  }

  /** Undefined for a robot that holds none. */
  of(robot: Robot, values: number[]): number[] | undefined {
    const held = this.#held.get(robot);
    held?.forEach((value, index) => (values[index] = value));
    return held && values;
  }
}
