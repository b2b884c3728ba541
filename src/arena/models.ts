import { type Point, toRadians } from '../geometry/pose.js';
import { disc, polygon, type Shape } from '../geometry/shape.js';
import type { Rgba, RobotType } from '../world/world.js';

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
  readonly type: RobotType;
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
  readonly proximity?: ProximityModel;
  readonly groundSensors?: readonly Point[];
  readonly camera?: { readonly x: number; readonly height: number };
  readonly bumpers?: { readonly height: number };
}

function sensor(x: number, y: number, degrees: number): ProximitySensor {
  return { x, y, cos: Math.cos(toRadians(degrees)), sin: Math.sin(toRadians(degrees)) };
}

function thymioOutline(): Shape {
  const halfFront = Math.asin(5.5 / 8);
  const front = Array.from({ length: 11 }, (_, index) => {
    const bearing = halfFront * (index / 5 - 1);
    return { x: 8 * Math.cos(bearing), y: 8 * Math.sin(bearing) };
  });
  return polygon([...front, { x: -3, y: 5.5 }, { x: -3, y: -5.5 }]);
}

export const MODELS: Record<RobotType, RobotModel> = {
  thymio2: {
    type: 'thymio2',
    shape: thymioOutline(),
    tailRadius: Math.hypot(3, 5.5),
    height: 5.1,
    mass: 200,
    axle: 9.4,
    topSpeed: 16.6,
    motorNoise: 0.027,
    color: [249, 249, 249, 255],
    ledCount: 27,
    proximity: {
      sensors: [
        sensor(6.2, 4.85, 40),
        sensor(7.5, 2.55, 20),
        sensor(7.95, 0, 0),
        sensor(7.5, -2.55, -20),
        sensor(6.2, -4.85, -40),
        sensor(-2.95, 2.95, 180),
        sensor(-2.95, -2.95, 180),
      ],
      height: 3.4,
      range: 14,
      m: 4505,
      x0: 0.03,
      c: 73,
      noise: 2.87,
    },
    groundSensors: [
      { x: 7.2, y: 1.15 },
      { x: 7.2, y: -1.15 },
    ],
  },
  epuck: {
    type: 'epuck',
    shape: disc(3.7),
    tailRadius: 3.7,
    height: 4.7,
    mass: 152,
    axle: 5.1,
    topSpeed: 12.8,
    motorNoise: 0.05,
    color: [0, 178, 0, 255],
    litColor: [255, 0, 0, 255],
    ledCount: 1,
    proximity: {
      sensors: [
        sensor(3.35, -1.05, -18),
        sensor(2.3, -2.6, -45),
        sensor(0, -3.3, -90),
        sensor(-3, -1.8, -142),
        sensor(-3, 1.8, 142),
        sensor(0, 3.3, 90),
        sensor(2.3, 2.6, 45),
        sensor(3.35, 1.05, 18),
      ],
      height: 2.5,
      range: 12,
      m: 3731,
      x0: 0.3,
      c: 0.7,
      noise: 10,
    },
    camera: { x: 3.7, height: 2.2 },
  },
  marxbot: {
    type: 'marxbot',
    shape: disc(8.5),
    tailRadius: 8.5,
    height: 12,
    mass: 1000,
    axle: 15,
    topSpeed: 30,
    motorNoise: 0.02,
    color: [178, 178, 178, 255],
    ledCount: 0,
    bumpers: { height: 11 },
  },
};
