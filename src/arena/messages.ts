import { distanceBetween, wrapAngle } from '../geometry/pose.js';
import { Ray } from '../geometry/ray.js';
import type { Arena } from './arena.js';
import type { Body } from './body.js';
import { Robot } from './robot.js';

/** How one robot gets another's message. */
export interface Reception {
  readonly receiver: Robot;
  /** Centimetres between their positions. */
  readonly range: number;
  /** Of the sender, in radians anticlockwise from the receiver's heading, between -pi and pi. */
  readonly bearing: number;
}

/** The robots within the sender's range and in its line of sight, whichever way they face, in the world's order. */
export function receptionsOf(arena: Arena, sender: Robot): Reception[] {
  const { messageRange } = sender.model;
  const nearby = arena.neighbourhood.near(sender, messageRange).toArray();
  return nearby
    .filter((body) => body instanceof Robot)
    .filter((robot) => distanceBetween(sender, robot) <= messageRange && isInSight(sender, robot, nearby))
    .sort((a, b) => a.id - b.id)
    .map((receiver) => ({
      receiver,
      range: distanceBetween(sender, receiver),
      bearing: wrapAngle(Math.atan2(sender.y - receiver.y, sender.x - receiver.x) - receiver.angle),
    }));
}

/** Other robots are in the way too. What is too low for the infrared sensors of both is not. */
function isInSight(sender: Robot, receiver: Robot, bodies: readonly Body[]): boolean {
  const ray = new Ray();
  ray.x = sender.x;
  ray.y = sender.y;
  ray.length = distanceBetween(sender, receiver);
  if (ray.length === 0) return true;
  ray.directionX = (receiver.x - sender.x) / ray.length;
  ray.directionY = (receiver.y - sender.y) / ray.length;
  const height = Math.min(infraredHeight(sender), infraredHeight(receiver));
  return !bodies.some((body) => body !== receiver && body.height >= height && ray.strike(body));
}

function infraredHeight({ model }: Robot): number {
  return model.proximity?.height ?? model.height;
}
