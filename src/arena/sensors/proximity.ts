import { toRadians } from '../../geometry/pose.js';
import { Ray } from '../../geometry/ray.js';
import { clamp } from '../../support/numbers.js';
import type { Random } from '../../support/random.js';
import type { Arena } from '../arena.js';
import { BodyList } from '../grid.js';
import type { ProximityModel } from '../models.js';
import type { Robot } from '../robot.js';

/** Each sensor casts three rays: straight on, and this far to either side. */
const COS_SPREAD = Math.cos(toRadians(15));
const SIN_SPREAD = Math.sin(toRadians(15));

function response({ m, x0, c, range }: ProximityModel, distance: number): number {
  if (distance > range) return 0;
  return distance < x0 ? m : (m * (c - x0 * x0)) / (distance * distance - 2 * x0 * distance + c);
}

/** The distance at which a flat wall would give this value. */
export function distanceFromProximity({ m, x0, c, range }: ProximityModel, value: number): number {
  if (value <= 0) return range;
  return value >= m ? x0 / 2 : Math.min(range, x0 + Math.sqrt((c - x0 * x0) * (m / value - 1)));
}

export class ProximitySensors {
  readonly #ray = new Ray();
  readonly #inView = new BodyList();

  constructor(readonly arena: Arena) {}

  read(robot: Robot, model: ProximityModel, noise: Random | undefined, values: number[]): void {
    const { width, height } = this.arena.world;
    const reach = robot.shape.radius + model.range;
    const nearby = this.arena.neighbourhood.near(robot, reach);
    const wallIsNear = Math.min(robot.x, robot.y, width - robot.x, height - robot.y) <= reach;

    let index = 0;
    for (const sensor of model.sensors) {
      let value = 0;
      if (wallIsNear || nearby.count > 0) {
        const ray = this.#ray;
        ray.x = robot.x + sensor.x * robot.cos - sensor.y * robot.sin;
        ray.y = robot.y + sensor.x * robot.sin + sensor.y * robot.cos;
        ray.directionX = sensor.cos * robot.cos - sensor.sin * robot.sin;
        ray.directionY = sensor.cos * robot.sin + sensor.sin * robot.cos;
        this.#keepThoseInView(nearby, model);
        if (wallIsNear || this.#inView.count > 0) value = this.#castThreeRays(model);
      }
      values[index++] = clamp(noise ? value + noise.gaussian(model.noise) : value, 0, model.m);
    }
  }

  /** Keeps the bodies that are tall enough and whose bounding circles meet the fan of rays. */
  #keepThoseInView(nearby: BodyList, { height, range }: ProximityModel): void {
    const { x, y, directionX, directionY } = this.#ray;
    this.#inView.count = 0;
    for (let index = 0; index < nearby.count; index++) {
      const body = nearby.items[index];
      if (!body || body.height < height) continue;
      const { radius } = body.shape;
      const ahead = (body.x - x) * directionX + (body.y - y) * directionY;
      const aside = Math.abs((body.x - x) * directionY - (body.y - y) * directionX);
      if (ahead < -radius || ahead > range + radius) continue;
      if (aside * COS_SPREAD - ahead * SIN_SPREAD <= radius) this.#inView.add(body);
    }
  }

  #castThreeRays(model: ProximityModel): number {
    const ray = this.#ray;
    const { directionX, directionY } = ray;
    let value = 0;
    for (let side = -1; side <= 1; side++) {
      const cos = side === 0 ? 1 : COS_SPREAD;
      ray.directionX = directionX * cos - directionY * side * SIN_SPREAD;
      ray.directionY = directionY * cos + directionX * side * SIN_SPREAD;
      ray.confine(this.arena.world.width, this.arena.world.height);
      for (let index = 0; index < this.#inView.count; index++) {
        const body = this.#inView.items[index];
        if (body) ray.strike(body);
      }
      value += response(model, ray.length);
      // Takes off what the side rays would add on a flat wall, so that square on the value is F(d).
      if (side === 0) value -= 2 * response(model, ray.length / COS_SPREAD);
    }
    return value;
  }
}
