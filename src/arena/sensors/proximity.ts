import { toRadians } from '../../geometry/pose.js';
import { Ray } from '../../geometry/ray.js';
import { disc, type Placed } from '../../geometry/shape.js';
import type { Random } from '../../support/random.js';
import type { Arena } from '../arena.js';
import type { MeasuredProximity, ProximityModel, ProximitySensor } from '../../robots/model.js';
import type { RealisticRobot } from '../realistic-robot.js';
import type { Robot } from '../robot.js';

/** Each sensor casts three rays: straight on, and this far to either side. */
const SPREAD = toRadians(15);
const COS_SPREAD = Math.cos(SPREAD);
const SIN_SPREAD = Math.sin(SPREAD);
const TURNS = [0, -SPREAD, SPREAD];

export function response({ m, x0, c, range }: ProximityModel, distance: number): number {
  const d = distance < x0 ? x0 : distance;
  return distance > range ? 0 : (m * (c - x0 * x0)) / (d * d - 2 * x0 * d + c);
}

/** The distance at which a flat wall would give this value. */
export function distanceFromProximity({ m, x0, c, range }: ProximityModel, value: number): number {
  if (value <= 0) return range;
  return value >= m ? x0 / 2 : Math.min(range, x0 + Math.sqrt((c - x0 * x0) * (m / value - 1)));
}

/** Between the rows of the series, and between its weakest and its strongest robot. */
function measuredResponse(
  { recess, series, threshold }: MeasuredProximity,
  sensitivity: number,
  distance: number,
): number {
  const gap = Math.max(0, distance - recess);
  const index = series.findIndex((row) => row[0] > gap);
  const [near, far] = [series[index - 1], series[index]];
  if (!near || !far) return 0;
  const part = (gap - near[0]) / (far[0] - near[0]);
  const value = blend(blend(near[1], far[1], part), blend(near[2], far[2], part), sensitivity);
  return value < threshold ? 0 : value;
}

const blend = (from: number, to: number, part: number): number => from + (to - from) * part;

/** The infrared sensors of one kind of robot. Its rays stay put, and the world is moved into its frame. */
export class ProximitySensors {
  /** Three to a sensor, the central one first. Between readings each is as long as the range. */
  readonly #rays: Ray[];
  readonly #seen: Placed = { shape: disc(1), x: 0.5, y: 0.5, cos: 0.5, sin: 0.5 };

  constructor(
    readonly arena: Arena,
    readonly model: ProximityModel,
  ) {
    this.#rays = model.sensors.flatMap((sensor) => TURNS.map((turn) => aim(sensor, turn, model.range)));
  }

  read(robot: Robot, noise: Random | undefined, noiseOutOfRange: boolean, values: number[]): void {
    const { model } = this;
    const rays = this.#rays;
    this.#castAtWalls(robot);
    this.#castAtBodies(robot);

    for (let index = 0; index < model.sensors.length; index++) {
      let value = 0;
      for (let side = 0; side < 3; side++) {
        const ray = rays[3 * index + side];
        if (ray === undefined || ray.length === model.range) continue;
        value += response(model, ray.length);
        // Takes off what the side rays would add on a flat wall, so that square on the value is F(d).
        if (side === 0) value -= 2 * response(model, ray.length / COS_SPREAD);
        ray.length = model.range;
      }
      const error = noise === undefined ? 0 : noise.gaussian(model.noise);
      if (noiseOutOfRange || value > 0) value += error;
      // Clamps to [0, m] without a branch on the sign of the noise, which no processor can predict.
      values[index] = Math.min((value + Math.abs(value)) / 2, model.m);
    }
  }

  /** The nearest of a sensor's rays decides, so that its reading rises steadily at any slant. */
  readRealistic(
    robot: RealisticRobot,
    measured: MeasuredProximity,
    noise: Random | undefined,
    values: number[],
  ): void {
    const { model } = this;
    this.#castAtWalls(robot);
    this.#castAtBodies(robot);
    for (let index = 0; index < model.sensors.length; index++) {
      let nearest = model.range;
      for (let side = 0; side < 3; side++) {
        const ray = this.#rays[3 * index + side];
        if (ray === undefined) break;
        nearest = Math.min(nearest, ray.length);
        ray.length = model.range;
      }
      const value = nearest < model.range ? measuredResponse(measured, robot.sensitivity, nearest) : 0;
      const error = noise === undefined ? 0 : noise.gaussian(model.noise);
      values[index] = value > 0 ? Math.max(0, value + error) : 0;
    }
  }

  #castAtWalls(robot: Robot): void {
    const { walls } = this.arena;
    const reach = robot.shape.radius + this.model.range;
    const rays = this.#rays;
    for (let index = 0; index < walls.length; index++) {
      const wall = walls[index];
      if (wall === undefined) break;
      const offset = wall.offset - robot.x * wall.normalX - robot.y * wall.normalY;
      if (offset > reach) continue;
      const normalX = wall.normalX * robot.cos + wall.normalY * robot.sin;
      const normalY = wall.normalY * robot.cos - wall.normalX * robot.sin;
      for (let at = 0; at < rays.length; at++) {
        const ray = rays[at];
        if (ray === undefined) break;
        const gap = offset - ray.x * normalX - ray.y * normalY;
        const approach = ray.directionX * normalX + ray.directionY * normalY;
        if (gap <= 0) ray.length = 0;
        else if (gap < ray.length * approach) ray.length = gap / approach;
      }
    }
  }

  #castAtBodies(robot: Robot): void {
    const { range, height } = this.model;
    const { items, count } = this.arena.neighbourhood.inSightOf(robot);
    const { cos, sin } = robot;
    const rays = this.#rays;
    const seen = this.#seen;
    for (let index = 0; index < count; index++) {
      const body = items[index];
      if (body === undefined || body.height < height) continue;
      const x = (body.x - robot.x) * cos + (body.y - robot.y) * sin;
      const y = (body.y - robot.y) * cos - (body.x - robot.x) * sin;
      const { radius } = body.shape;
      seen.shape = body.shape;
      seen.x = x;
      seen.y = y;
      seen.cos = body.cos * cos + body.sin * sin;
      seen.sin = body.sin * cos - body.cos * sin;
      if (x * x + y * y > (robot.sight + radius) ** 2) continue;
      for (let at = 0; at < rays.length; at += 3) {
        const centre = rays[at];
        if (centre === undefined) break;
        // Most sensors' fans miss the body's bounding circle.
        const ahead = (x - centre.x) * centre.directionX + (y - centre.y) * centre.directionY;
        const aside = Math.abs((x - centre.x) * centre.directionY - (y - centre.y) * centre.directionX);
        if (aside * COS_SPREAD - ahead * SIN_SPREAD > radius || ahead > range + radius || ahead < -radius)
          continue;
        for (let side = 0; side < 3; side++) rays[at + side]?.strike(seen);
      }
    }
  }
}

function aim(sensor: ProximitySensor, turn: number, length: number): Ray {
  const ray = new Ray();
  const direction = Math.atan2(sensor.sin, sensor.cos) + turn;
  ray.x = sensor.x;
  ray.y = sensor.y;
  ray.directionX = Math.cos(direction);
  ray.directionY = Math.sin(direction);
  ray.length = length;
  return ray;
}
