import { z } from 'zod';
import { disc, polygon, type Shape } from '../geometry/shape.js';

const size = z.number().positive();
const amount = z.number().min(0);
const point = z.object({ x: z.number(), y: z.number() });
const rgba = z.tuple([amount, amount, amount, amount]).readonly();

const proximity = z.object({
  sensors: z.array(point.extend({ angle: z.number().describe('Degrees') })),
  height: size,
  range: size,
  /** The constants of the response m (c - x0²) / (d² - 2 x0 d + c). */
  m: size,
  x0: amount,
  c: size,
  noise: amount,
});

/** What real proximity sensors read in front of a flat wall. Past the last gap they read 0. */
const measuredProximity = z.object({
  /** Centimetres by which the sensors lie behind the shell, from which the gaps are measured. */
  recess: amount,
  /** By growing gap, from 0: the gap, and the readings of the least and of the most sensitive robot. */
  series: z.array(z.tuple([amount, amount, amount])),
  /** The firmware reports anything lower as 0. */
  threshold: amount,
});

/** How real robots of a kind differ from Enki's, and from each other. */
const realistic = z.object({
  /** The least and the most that one robot's speed is of the speed that it was told. */
  speedGain: z.tuple([size, size]),
  /** One wheel is faster, and the other slower, by up to this fraction. */
  trim: amount,
  /** The motors' time constant in seconds. */
  motorLag: size,
  /** Seconds for which proximity and ground readings stand. Without it, they are always fresh. */
  sensorPeriod: size.optional(),
  proximity: measuredProximity.optional(),
});

/** All that the arena knows of a kind of robot. Places are from the middle of its axle, with x ahead. */
export const MODEL_SCHEMA = z
  .object({
    /** Its name in world files, profiles and the state. */
    type: z.string(),
    /** As its makers write it, such as "Thymio II", and for the middle of a sentence, such as "a Thymio". */
    title: z.string(),
    noun: z.string(),
    radius: size.optional(),
    /** Convex and anticlockwise. */
    outline: z.array(point).min(3).optional(),
    height: size,
    mass: size,
    axle: size,
    topSpeed: size,
    /** Each wheel's speed is off by up to this fraction. */
    motorNoise: amount,
    color: rgba,
    /** How a camera sees it while its first LED is lit. */
    litColor: rgba.optional(),
    ledCount: amount.int(),
    /** Centimetres that its messages carry, from its position to the receiver's. */
    messageRange: amount,
    /** The side of the printed marker that fits on it, and how far above the table that lies. */
    marker: z.object({ size, height: size }).optional(),
    runsAseba: z.boolean().optional(),
    proximity: proximity.optional(),
    groundSensors: z.array(point).optional(),
    camera: z.object({ x: z.number(), height: size }).optional(),
    bumpers: z.object({ height: size }).optional(),
    /** Without it, the robot is Enki's under every model. */
    realistic: realistic.optional(),
  })
  .refine(({ radius, outline }) => !radius !== !outline, 'must have either a radius or an outline');

export type ModelData = z.output<typeof MODEL_SCHEMA>;
export type RobotModel = Readonly<ModelData & { shape: Shape }>;
export type ProximityModel = z.output<typeof proximity>;
export type ProximitySensor = ProximityModel['sensors'][number];
export type MeasuredProximity = z.output<typeof measuredProximity>;
export type RealisticModel = z.output<typeof realistic>;

export function modelFrom(data: ModelData): RobotModel {
  return { ...data, shape: data.outline ? polygon(data.outline) : disc(data.radius ?? 0) };
}
