import type { Point, Pose } from '../../geometry/pose.js';
import type { CameraDelay } from './camera-delay.js';

/** One standard deviation, in centimetres and radians. */
export interface Deviation {
  readonly position: number;
  readonly angle: number;
}

/** Where one frame shows the middle of a robot's axle. */
export interface RobotSighting {
  readonly pose: Pose;
  /** Its scatter from frame to frame, if that is not the usual one. */
  readonly deviation?: Deviation;
  readonly arrivedAt: number;
}

/** What a twin needs to know of the camera that looks for its robot. */
export interface TwinCamera {
  readonly delay: CameraDelay;
  /** Whether this point of the arena is on a table marker's black square, or no further from it than `reach`. */
  isOnPrint(point: Point, reach: number): boolean;
}
