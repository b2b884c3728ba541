import { distanceBetween, toRadians } from '../../src/geometry/pose.js';
import { CameraModel } from '../../src/tracking/camera-model.js';
import { mapQuad } from '../../src/tracking/picture.js';
import { defaultPlan } from '../../src/tracking/plan.js';
import { cornersOf } from '../../src/tracking/square.js';
import { worldOf } from '../support/worlds.js';

export const HD = { width: 1280, height: 720 };

export const planOf = (elements = [], arena = { width: 200, height: 120 }) =>
  defaultPlan(worldOf(elements, arena));

/** A camera that looks at the middle of a plan's arena. Angles are degrees. */
export function cameraOver(
  plan,
  { height = 180, tilt = 15, roll = 2, fov = 70, k1 = -0.1, k2 = 0.02, size = HD } = {},
) {
  const pitch = toRadians(tilt);
  return new CameraModel(
    size,
    { focalLength: 0.5 / Math.tan(toRadians(fov) / 2), k1, k2 },
    {
      x: plan.width / 2,
      y: plan.height / 2 - height * Math.tan(pitch),
      height,
      pitch,
      yaw: 0,
      roll: toRadians(roll),
    },
  );
}

/** The pixels of a table marker that lies at its place, or that far from it. */
export function pixelsOf(camera, { centre, size }, { x = 0, y = 0, angle = 0, scale = 1 } = {}) {
  const pose = { x: centre.x + x, y: centre.y + y, angle: Math.PI / 2 + angle };
  return mapQuad(cornersOf(pose, size * scale), (corner) => camera.project(corner, 0));
}

/** Centimetres by which a fitted camera misplaces a Thymio's marker at the table's worst spot. */
export function worstMiss(fitted, truePixelOf, { width, height }) {
  const shares = [0.03, 0.25, 0.5, 0.75, 0.97];
  const spots = shares.flatMap((across) => shares.map((up) => ({ x: across * width, y: up * height })));
  return Math.max(...spots.map((spot) => distanceBetween(fitted.locate(truePixelOf(spot, 5.3), 5.3), spot)));
}
