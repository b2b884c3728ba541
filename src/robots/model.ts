import { type Point, toRadians } from '../geometry/pose.js';
import type { Shape } from '../geometry/shape.js';
import type { Rgba } from '../support/color.js';

export interface ProximitySensor extends Point {
  readonly cos: number;
  readonly sin: number;
}

export interface ProximityModel {
  readonly sensors: readonly ProximitySensor[];
  readonly height: number;
  readonly range: number;
  /** The constants of the response m (c - x0²) / (d² - 2 x0 d + c). */
  readonly m: number;
  readonly x0: number;
  readonly c: number;
  readonly noise: number;
}

/** A robot as the Enki simulator measures it, since existing programs are tuned on these figures. */
export interface RobotModel {
  /** Its name in world files, profiles and the state. */
  readonly type: string;
  readonly shape: Shape;
  /** The circle swept by the part behind the axle, which swings out when the robot turns. */
  readonly tailRadius: number;
  readonly height: number;
  readonly mass: number;
  readonly axle: number;
  readonly topSpeed: number;
  /** Each wheel's speed is off by up to this fraction. */
  readonly motorNoise: number;
  readonly color: Rgba;
  /** How a camera sees it while its first LED is lit. */
  readonly litColor?: Rgba;
  readonly ledCount: number;
  /** Centimetres that its messages carry, from its position to the receiver's. */
  readonly messageRange: number;
  readonly proximity?: ProximityModel;
  readonly groundSensors?: readonly Point[];
  readonly camera?: { readonly x: number; readonly height: number };
  readonly bumpers?: { readonly height: number };
}

export function sensor(x: number, y: number, degrees: number): ProximitySensor {
  return { x, y, cos: Math.cos(toRadians(degrees)), sin: Math.sin(toRadians(degrees)) };
}
