import { CAMERA_PROBLEMS, type CameraProblem } from '../bridge/camera-state.js';
import { MARKER_CURE } from '../bridge/reasons.js';
import { round } from '../support/numbers.js';
import type { CameraFit } from './camera-fit.js';
import { type PlannedMarker, type TableMarker, titleOf } from './plan.js';

// What can be wrong with the markers and the fit, in words that say what to do.

function about(marker: PlannedMarker, code: CameraProblem['code'], words: string): CameraProblem {
  return { code, marker: marker.id, message: `${titleOf(marker)} ${words}` };
}

export function gravestFirst(problems: readonly CameraProblem[]): CameraProblem[] {
  return problems.toSorted((a, b) => CAMERA_PROBLEMS.indexOf(a.code) - CAMERA_PROBLEMS.indexOf(b.code));
}

export function missing(marker: PlannedMarker, isFitted: boolean): CameraProblem {
  const checks = 'Check that it is in the picture, flat, evenly lit and in focus, with its white margin.';
  if (marker.role === 'table') {
    return about(
      marker,
      'missing',
      isFitted ? 'is covered. The fit is kept meanwhile.' : `is not seen. ${checks}`,
    );
  }
  const meanwhile = marker.role === 'robot' ? 'its twin goes by its wheels' : 'the body stays where it was';
  return about(marker, 'missing', `is not seen, so ${meanwhile}. ${checks}`);
}

export function tooSmall(marker: PlannedMarker, pixels: number, wanted: number): CameraProblem {
  const cure = 'Lower the camera, raise its resolution, or print a larger marker.';
  return about(
    marker,
    'too-small',
    `is too small: ${Math.round(pixels)} pixels wide, and should be ${wanted}. ${cure}`,
  );
}

export function blurred(marker: PlannedMarker): CameraProblem {
  return about(
    marker,
    'blurred',
    'is blurred. Focus the camera on the table, or add light for a shorter exposure.',
  );
}

export function seenTwice(marker: PlannedMarker): CameraProblem {
  return about(marker, 'seen-twice', 'is seen twice. Take the spare one out of the picture.');
}

export function mismatch(marker: PlannedMarker): CameraProblem {
  return about(marker, 'mismatch', `does not move as the wheels do, so the robot is held. ${MARKER_CURE}.`);
}

export function wrongSize(marker: PlannedMarker, size: number): CameraProblem {
  const cure = 'Print it at 100%, or give its size and height in a --markers file.';
  return about(
    marker,
    'wrong-size',
    `seems ${round(size, 1)} cm wide, but should be ${marker.size} cm. ${cure}`,
  );
}

export function wrongCorner(marker: TableMarker, inPlaceOf: TableMarker): CameraProblem {
  return about(marker, 'wrong-corner', `lies where marker ${inPlaceOf.id} belongs. ${layIt(marker)}`);
}

export function moved(marker: TableMarker): CameraProblem {
  return about(marker, 'moved', `has moved, and the fit is kept as it was. ${layIt(marker)}`);
}

function layIt({ centre }: TableMarker): string {
  return `Lay its centre at x = ${round(centre.x, 1)} cm, y = ${round(centre.y, 1)} cm.`;
}

export const BUMPED: CameraProblem = {
  code: 'bumped',
  marker: null,
  message:
    'The camera or the table has moved. Nothing is tracked until three table markers are seen at rest.',
};

export const DARK: CameraProblem = {
  code: 'dark',
  marker: null,
  message:
    'The picture is too dark to read the markers. Add light, lengthen the exposure, or uncover the lens.',
};

export function poorFit({ error, scale }: CameraFit, isUsed: boolean): CameraProblem {
  const percent = Math.round(Math.abs(scale - 1) * 100);
  const size =
    percent >= 5 ? `, and seem ${percent}% too ${scale > 1 ? 'large' : 'small'} for their spacing` : '';
  return {
    code: 'poor-fit',
    marker: null,
    message:
      `The table markers miss their places by ${round(error, 1)} cm${size}, so ` +
      `${isUsed ? 'poses may be off' : 'nothing is tracked'}. ` +
      'Measure their centres against the world’s size, how large they were printed, and --camera-height.',
  };
}
