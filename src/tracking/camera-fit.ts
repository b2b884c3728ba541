import { distanceBetween, type Point } from '../geometry/pose.js';
import { CameraModel, type Lens, type Mounting } from './camera-model.js';
import { minimise } from './least-squares.js';
import { centreOf, cornerOf, mapQuad, type PictureSize, type Quad } from './picture.js';
import { cornersOf, fitSquare } from './square.js';

// Standard deviations, which weigh the evidence. People lay a marker's centre with care, but not its angle.
const CENTRE_PIXELS = 1;
const CORNER_PIXELS = 0.25;
const HEIGHT_CENTIMETRES = 2;
const PRINT_SCALE = 0.05;
const TYPICAL_LENS: Lens = { focalLength: 0.7, k1: 0, k2: 0 };
const AMONG_LENSES: Lens = { focalLength: 0.3, k1: 0.3, k2: 0.1 };
const AFTER_A_BUMP: Lens = { focalLength: 0.002, k1: 0.002, k2: 0.002 };

/** A table marker: where it was laid, and the pixels of its corners. */
export interface Landmark {
  readonly centre: Point;
  readonly size: number;
  readonly height: number;
  readonly corners: Quad;
}

export interface CameraFit {
  readonly camera: CameraModel;
  /** Centimetres by which the corners miss their places, as a root mean square. */
  readonly error: number;
  /** How large the markers seem, against their planned size. */
  readonly scale: number;
}

/** Fits a camera to four or more landmarks, or with a lens that is known already to three. */
export function fitCamera(
  landmarks: readonly Landmark[],
  size: PictureSize,
  typedHeight: number,
  knownLens?: Lens,
): CameraFit {
  const [expected, spread] = knownLens ? [knownLens, AFTER_A_BUMP] : [TYPICAL_LENS, AMONG_LENSES];
  const unpack = (parameters: number[]): { camera: CameraModel; scale: number; places: Quad[] } => {
    const [x = 0, y = 0, height = 0, pitch = 0, yaw = 0, roll = 0, ...others] = parameters;
    const [focalLength = 0, k1 = 0, k2 = 0, scale = 0, ...angles] = others;
    return {
      camera: new CameraModel(size, { focalLength, k1, k2 }, { x, y, height, pitch, yaw, roll }),
      scale,
      places: landmarks.map((landmark, index) =>
        cornersOf({ ...landmark.centre, angle: angles[index] ?? 0 }, landmark.size * scale),
      ),
    };
  };

  function residualsOf(parameters: number[]): number[] {
    const { camera, scale, places } = unpack(parameters);
    const residuals = [
      (camera.mounting.height - typedHeight) / HEIGHT_CENTIMETRES,
      (scale - 1) / PRINT_SCALE,
    ];
    for (const name of ['focalLength', 'k1', 'k2'] as const) {
      residuals.push((camera.lens[name] - expected[name]) / spread[name]);
    }
    landmarks.forEach(({ corners, height }, index) => {
      const misses = mapQuad(places[index] ?? corners, (place, corner) => {
        const [modelled, seen] = [camera.project(place, height), cornerOf(corners, corner)];
        return { x: modelled.x - seen.x, y: modelled.y - seen.y };
      });
      const shift = centreOf(misses);
      residuals.push(shift.x / CENTRE_PIXELS, shift.y / CENTRE_PIXELS);
      for (const { x, y } of misses)
        residuals.push((x - shift.x) / CORNER_PIXELS, (y - shift.y) / CORNER_PIXELS);
    });
    return residuals;
  }

  const guess = lookingStraightDown(landmarks, size, typedHeight);
  const { x, y, height, pitch, yaw, roll } = guess.mounting;
  const { focalLength, k1, k2 } = guess.lens;
  const angles = landmarks.map(
    ({ corners }) => fitSquare(mapQuad(corners, (at) => guess.locate(at, 0))).angle,
  );
  const start = [x, y, height, pitch, yaw, roll, focalLength, k1, k2, 1, ...angles];
  const { camera, scale, places } = unpack(minimise(residualsOf, start));

  const misses = landmarks.flatMap((landmark, index) =>
    (places[index] ?? []).map((place, corner) =>
      distanceBetween(place, camera.locate(cornerOf(landmark.corners, corner), landmark.height)),
    ),
  );
  return { camera, scale, error: Math.hypot(...misses) / Math.sqrt(misses.length) };
}

/** From the shift, turn and scale that best take the landmarks' pixels to their places. */
function lookingStraightDown(landmarks: readonly Landmark[], size: PictureSize, height: number): CameraModel {
  const pairs = landmarks.map(({ centre, corners }) => {
    const { x, y } = centreOf(corners);
    return { place: centre, pixel: { x: x - (size.width - 1) / 2, y: (size.height - 1) / 2 - y } };
  });
  const meanPlace = centreOf(pairs.map(({ place }) => place));
  const meanPixel = centreOf(pairs.map(({ pixel }) => pixel));
  const spread = pairs.reduce((sum, { pixel }) => sum + distanceBetween(pixel, meanPixel) ** 2, 0);
  let cos = 0;
  let sin = 0;
  for (const { place, pixel } of pairs) {
    const [u, v] = [pixel.x - meanPixel.x, pixel.y - meanPixel.y];
    cos += (u * place.x + v * place.y) / spread;
    sin += (u * place.y - v * place.x) / spread;
  }
  const mounting: Mounting = {
    x: meanPlace.x - cos * meanPixel.x + sin * meanPixel.y,
    y: meanPlace.y - sin * meanPixel.x - cos * meanPixel.y,
    height,
    pitch: 0,
    yaw: 0,
    roll: Math.atan2(sin, cos),
  };
  return new CameraModel(
    size,
    { ...TYPICAL_LENS, focalLength: height / Math.hypot(cos, sin) / size.width },
    mounting,
  );
}
