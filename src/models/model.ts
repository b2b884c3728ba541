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

/** What real proximity sensors read in front of a flat wall. Past the last gap they read 0. */
export interface MeasuredProximity {
  /** Centimetres by which the sensors lie behind the shell, from which the gaps are measured. */
  readonly recess: number;
  /** By growing gap, from 0: the readings of the least and of the most sensitive robot. */
  readonly series: readonly (readonly [gap: number, weakest: number, strongest: number])[];
  /** The firmware reports anything lower as 0. */
  readonly threshold: number;
}

/** How real robots of a kind differ from Enki's, and from each other. */
export interface RealisticModel {
  /** The least and the most that one robot's speed is of the speed that it was told. */
  readonly speedGain: readonly [number, number];
  /** One wheel is faster, and the other slower, by up to this fraction. */
  readonly trim: number;
  /** The motors' time constant in seconds. */
  readonly motorLag: number;
  /** Seconds for which proximity and ground readings stand. Without it, they are always fresh. */
  readonly sensorPeriod?: number;
  readonly proximity?: MeasuredProximity;
}

/** A robot as the Enki simulator measures it, since existing programs are tuned on these figures. */
export interface RobotModel {
  /** Its name in world files, profiles and the state. */
  readonly type: string;
  readonly shape: Shape;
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
  /** Without it, the robot is Enki's under every model. */
  readonly realistic?: RealisticModel;
}

export function sensor(x: number, y: number, degrees: number): ProximitySensor {
  return { x, y, cos: Math.cos(toRadians(degrees)), sin: Math.sin(toRadians(degrees)) };
}
