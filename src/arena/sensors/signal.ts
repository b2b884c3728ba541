import { compose, toRadians } from '../../geometry/pose.js';
import { Ray } from '../../geometry/ray.js';
import type { Arena } from '../arena.js';
import type { Body } from '../body.js';
import { Robot } from '../robot.js';
import { response } from './proximity.js';

/** A message goes one way and a reflection both, so it carries about twice as far. */
const FARTHER = 2;
/** Close enough together that no robot in range fits between two rays. */
const TURNS = [-15, 0, 15].map(toRadians);

/** The robots that get a sender's infrared message, each with how strongly its sensors see it. */
export function hearersOf(arena: Arena, sender: Robot): Map<Robot, number[]> {
  const hearers = new Map<Robot, number[]>();
  for (const { body } of sightings(arena, sender).flat()) {
    if (!(body instanceof Robot) || hearers.has(body)) continue;
    const strengths = sightings(arena, body).map((seen) =>
      Math.max(0, ...seen.map((sighting) => (sighting.body === sender ? sighting.strength : 0))),
    );
    if (strengths.some((strength) => strength > 0)) hearers.set(body, strengths);
  }
  return hearers;
}

/** For each proximity sensor, the first body that each of its rays meets. */
function sightings(arena: Arena, robot: Robot): { body: Body; strength: number }[][] {
  const model = robot.model.proximity;
  if (!model) return [];
  const range = FARTHER * model.range;
  const bodies = arena.neighbourhood.near(robot, robot.shape.radius + range).toArray();
  return model.sensors.map(({ x, y, cos, sin }) =>
    TURNS.flatMap((turn) => {
      const from = compose(robot, { x, y, angle: Math.atan2(sin, cos) + turn });
      const [directionX, directionY] = [Math.cos(from.angle), Math.sin(from.angle)];
      const ray = Object.assign(new Ray(), { x: from.x, y: from.y, directionX, directionY, length: range });
      // Each hit shortens the ray, so the last one is the nearest.
      const body = bodies.filter((other) => other.height >= model.height && ray.strike(other)).at(-1);
      return body ? [{ body, strength: Math.round(response(model, ray.length / FARTHER)) }] : [];
    }),
  );
}
