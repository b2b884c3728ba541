import type { Pose } from '../geometry/pose.js';
import type { RailwayDescription } from '../railway/placement.js';
import type { Rgba } from '../support/color.js';
import type { Image } from './image.js';

interface PassiveBody {
  /** Its position in the world file's array. */
  readonly index: number;
  /** Of its centre. */
  readonly pose: Pose;
  readonly height: number;
  /** Grams; infinite for a fixed body. */
  readonly mass: number;
  readonly color: Rgba;
}

export type BodyDescription = PassiveBody &
  (
    | { readonly type: 'box'; readonly sizeX: number; readonly sizeY: number }
    | { readonly type: 'cylinder'; readonly radius: number }
  );

export interface RobotDescription {
  /** That of a kind in the registry. */
  readonly type: string;
  readonly name: string;
  readonly pose: Pose;
}

/** A validated world, in centimetres and radians. */
export interface World {
  readonly width: number;
  readonly height: number;
  readonly color: Rgba;
  readonly ground: Image | undefined;
  /** Where the RobWorld listener goes. Empty text means every interface. */
  readonly host: string;
  readonly port: number;
  readonly bodies: readonly BodyDescription[];
  readonly robots: readonly RobotDescription[];
  readonly railways?: readonly RailwayDescription[];
}
