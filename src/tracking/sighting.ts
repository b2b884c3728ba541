import { compose, ORIGIN, type Pose, relativeTo, wrapAngle } from '../geometry/pose.js';
import type { CameraModel } from './camera-model.js';
import { mapQuad, type Quad } from './picture.js';
import type { CarriedMarker } from './plan.js';
import { cornersOf, fitSquare } from './square.js';

/** Shares of its side. A marker that is less square is half covered or tilted, and one of another size is lifted. */
const MOST_DISTORTION = 0.07;
const MOST_SIZE_ERROR = 0.35;

export interface Sighting {
  readonly id: number;
  /** Of the robot or the body that carries the marker. */
  readonly pose: Pose;
}

/** How large a marker seems at its planned height, and its carrier's pose if the corners can be trusted. */
export function sight(
  camera: CameraModel,
  marker: CarriedMarker,
  corners: Quad,
): { size: number; sighting?: Sighting } {
  const square = fitSquare(mapQuad(corners, (pixel) => camera.locate(pixel, marker.height)));
  const { size } = square;
  if (!(square.distortion <= MOST_DISTORTION && Math.abs(size / marker.size - 1) <= MOST_SIZE_ERROR))
    return { size };
  const { x, y, angle } = compose(square, relativeTo(marker.offset, ORIGIN));
  return { size, sighting: { id: marker.id, pose: { x, y, angle: wrapAngle(angle) } } };
}

/** The pixels of a marker's corners while its carrier has this pose. */
export function foresee(camera: CameraModel, marker: CarriedMarker, pose: Pose): Quad {
  return mapQuad(cornersOf(compose(pose, marker.offset), marker.size), (at) =>
    camera.project(at, marker.height),
  );
}
