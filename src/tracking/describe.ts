import type { FitState } from '../bridge/camera-state.js';
import type { Pair } from '../bridge/state.js';
import { type Point, toDegrees } from '../geometry/pose.js';
import { round } from '../support/numbers.js';
import type { CameraFit } from './camera-fit.js';
import type { MarkerPlan } from './plan.js';

/** Points on each side of the arena, which the lens bends. */
const OUTLINE_STEPS = 4;

export function toPair({ x, y }: Point, decimals: number): Pair {
  return [round(x, decimals), round(y, decimals)];
}

export function describeFit({ camera, error }: CameraFit, { width, height }: MarkerPlan): FitState {
  const shares = Array.from({ length: OUTLINE_STEPS }, (_, step) => step / OUTLINE_STEPS);
  const edge = [
    ...shares.map((share) => ({ x: share * width, y: 0 })),
    ...shares.map((share) => ({ x: width, y: share * height })),
    ...shares.map((share) => ({ x: (1 - share) * width, y: height })),
    ...shares.map((share) => ({ x: 0, y: (1 - share) * height })),
  ];
  return {
    error: round(error, 3),
    height: round(camera.mounting.height, 1),
    tilt: round(toDegrees(camera.tilt), 1),
    fieldOfView: round(toDegrees(camera.fieldOfView), 1),
    outline: edge.map((point) => toPair(camera.project(point, 0), 0)),
  };
}
