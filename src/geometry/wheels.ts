import { clamp } from '../support/numbers.js';
import { alongArc, type Pose } from './pose.js';

/** A speed (cm/s) or a distance (cm) for each wheel, positive forwards. */
export interface Wheels {
  readonly left: number;
  readonly right: number;
}

export const AT_REST: Wheels = { left: 0, right: 0 };

export function isAtRest({ left, right }: Wheels): boolean {
  return left === 0 && right === 0;
}

export function sameWheels(a: Wheels, b: Wheels): boolean {
  return a.left === b.left && a.right === b.right;
}

export function scaleWheels({ left, right }: Wheels, factor: number): Wheels {
  return { left: left * factor, right: right * factor };
}

/** Each wheel saturates by itself, as motors do. */
export function limitWheels({ left, right }: Wheels, most: number): Wheels {
  return { left: clamp(left, -most, most), right: clamp(right, -most, most) };
}

export function addWheels(a: Wheels, b: Wheels): Wheels {
  return { left: a.left + b.left, right: a.right + b.right };
}

export function subtractWheels(a: Wheels, b: Wheels): Wheels {
  return { left: a.left - b.left, right: a.right - b.right };
}

/** The larger of the two, whatever its direction. */
export function fasterWheel({ left, right }: Wheels): number {
  return Math.max(Math.abs(left), Math.abs(right));
}

export function forwardPart({ left, right }: Wheels): number {
  return (left + right) / 2;
}

/** How far the right wheel is ahead of the middle of the axle. */
export function turningPart({ left, right }: Wheels): number {
  return (right - left) / 2;
}

export function wheelsFrom(forward: number, turning: number): Wheels {
  return { left: forward - turning, right: forward + turning };
}

/** Where a robot ends up when its wheels cover these distances at steady speeds. */
export function roll(start: Pose, travel: Wheels, axle: number): Pose {
  return alongArc(start, forwardPart(travel), (travel.right - travel.left) / axle);
}
