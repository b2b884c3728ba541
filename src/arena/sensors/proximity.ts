import { toRadians } from '../../geometry/pose.js';
import { Ray } from '../../geometry/ray.js';
import { disc, type Placed } from '../../geometry/shape.js';
import type { Arena } from '../arena.js';
import type { MeasuredProximity, ProximityModel, ProximitySensor } from '../../models/model.js';
import { NOISE_OF, type Robot } from '../robot.js';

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
  // 0 divides to infinity. It has no branch of its own, since no processor could predict it amid faint noise.
  const distance = x0 + Math.sqrt((c - x0 * x0) * (m / Math.abs(value) - 1));
  const inside = x0 / 2;
  return value >= m ? inside : value < 0 || distance > range ? range : distance;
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
  private readonly rays: Ray[];
  private readonly seen: Placed = { shape: disc(1), x: 0.5, y: 0.5, cos: 0.5, sin: 0.5 };

  constructor(
    readonly arena: Arena,
    readonly model: ProximityModel,
  ) {
    this.rays = model.sensors.flatMap((sensor) => TURNS.map((turn) => aim(sensor, turn, model.range)));
  }

  /** Enki adds noise to a sensor that sees nothing, and no real robot does. */
  read(robot: Robot, noiseOutOfRange: boolean, values: number[]): number[] {
    const { model } = this;
    const { individual } = robot;
    const noise = robot.noise?.at(NOISE_OF.proximity, this.arena.steps);
    const measured = individual?.realistic.proximity;
    const { walls } = this.arena;
    const { sight, viewpoint } = robot;
    const { cos, sin } = viewpoint;
    const { rays } = this;
    let seeing = this.castAtBodies(robot);
    for (let index = 0; index < walls.length; index++) {
      const wall = walls[index];
      if (wall === undefined) break;
      const offset = wall.offset - viewpoint.x * wall.normalX - viewpoint.y * wall.normalY;
      if (offset > sight) continue;
      seeing = -1;
      const normalX = wall.normalX * cos + wall.normalY * sin;
      const normalY = wall.normalY * cos - wall.normalX * sin;
      for (let at = 0; at < rays.length; at++) {
        const ray = rays[at];
        if (ray === undefined) break;
        const gap = offset - ray.x * normalX - ray.y * normalY;
        const approach = ray.directionX * normalX + ray.directionY * normalY;
        if (gap <= 0 || gap < ray.length * approach) ray.length = gap <= 0 ? 0 : gap / approach;
      }
    }

    for (let index = 0; index < model.sensors.length; index++) {
      let value = 0;
      let nearest = model.range;
      for (let side = (seeing >> (index & 31)) & 1 ? 0 : 3; side < 3; side++) {
        const ray = rays[3 * index + side];
        if (ray === undefined || ray.length === model.range) continue;
        value += response(model, ray.length);
        // Takes off what the side rays would add on a flat wall, so that square on the value is F(d).
        if (side === 0) value -= 2 * response(model, ray.length / COS_SPREAD);
        nearest = Math.min(nearest, ray.length);
        ray.length = model.range;
      }
      const error = noise === undefined ? 0 : model.noise * noise.gaussian();
      if (individual !== undefined && measured !== undefined) {
        // The nearest ray decides, so that the reading rises steadily at any slant.
        value = nearest < model.range ? measuredResponse(measured, individual.sensitivity, nearest) : 0;
        values[index] = value > 0 ? Math.max(0, value + error) : 0;
      } else {
        if (noiseOutOfRange || value > 0) value += error;
        // Clamps to [0, m] without a branch on the sign of the noise, which no processor can predict.
        values[index] = Math.min((value + Math.abs(value)) / 2, model.m);
      }
    }
    return values;
  }

  /** Ends the rays at bodies, and gives a bit for each sensor that may see something. Every 32nd shares one. */
  private castAtBodies(robot: Robot): number {
    const { range, height } = this.model;
    const { sight, viewpoint } = robot;
    const { cos, sin } = viewpoint;
    const rays = this.rays;
    let seeing = 0;
    const { items, count } = this.arena.neighbourhood.inSightOf(robot);
    const seen = this.seen;
    for (let index = 0; index < count; index++) {
      const body = items[index];
      if (body === undefined || body.height < height) continue;
      const dx = body.x - viewpoint.x;
      const dy = body.y - viewpoint.y;
      const { radius } = body.shape;
      if (dx * dx + dy * dy > (sight + radius) * (sight + radius)) continue;
      const x = (seen.x = dx * cos + dy * sin);
      const y = (seen.y = dy * cos - dx * sin);
      seen.shape = body.shape;
      seen.cos = body.cos * cos + body.sin * sin;
      seen.sin = body.sin * cos - body.cos * sin;
      for (let at = 0, sensor = 0; at < rays.length; at += 3, sensor++) {
        const centre = rays[at];
        if (centre === undefined) break;
        // Most sensors' fans miss the body's bounding circle.
        const ahead = (x - centre.x) * centre.directionX + (y - centre.y) * centre.directionY;
        const aside = Math.abs((x - centre.x) * centre.directionY - (y - centre.y) * centre.directionX);
        if (aside * COS_SPREAD - ahead * SIN_SPREAD > radius || ahead > range + radius || ahead < -radius)
          continue;
        seeing |= 1 << (sensor & 31);
        for (let side = 0; side < 3; side++) rays[at + side]?.strike(seen);
      }
    }
    return seeing;
  }
}

function aim(sensor: ProximitySensor, turn: number, length: number): Ray {
  const ray = new Ray();
  const direction = toRadians(sensor.angle) + turn;
  ray.x = sensor.x;
  ray.y = sensor.y;
  ray.directionX = Math.cos(direction);
  ray.directionY = Math.sin(direction);
  ray.length = length;
  return ray;
}
