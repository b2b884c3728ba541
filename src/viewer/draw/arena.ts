import type { RobotPiece } from '../pieces.js';
import { railwaysOf } from '../railways.js';
import type { Scene } from '../scene.js';
import type { Brush } from './brush.js';
import { drawBody, drawFloor, drawGrid, drawScaleBar, withinWalls } from './floor.js';
import { drawNames, standsOut } from './names.js';
import { drawPlacingMark, drawRays, drawSelection, drawTrail } from './overlays.js';
import { drawPlainRobot, drawRobot } from './robot.js';
import { drawTrack } from './track.js';
import { drawTrains } from './trains.js';

/** With more robots than this in view, only physical and selected ones are named. */
const MOST_NAMES = 40;
/** Virtual robots are plain shapes in a larger crowd, and with a smaller radius. */
const MOST_IN_DETAIL = 100;
const LEAST_DETAILED_PIXELS = 8;
const NARROW_PIXELS = 560;

export function drawArena(
  brush: Brush,
  scene: Scene,
  robots: readonly RobotPiece[],
  projected: boolean,
): void {
  const { frame, layers, selected } = scene;
  const railways = railwaysOf(frame);
  const isCrowd = robots.length > MOST_IN_DETAIL;
  const isPlain = (robot: RobotPiece): boolean =>
    !robot.state.device && (isCrowd || robot.radius * brush.viewport.scale < LEAST_DETAILED_PIXELS);
  brush.clear();
  drawFloor(brush, frame);
  if (!frame.ground && !projected) drawGrid(brush, frame);
  withinWalls(brush, frame, () => railways.forEach((railway) => drawTrack(brush, railway)));

  brush.at();
  if (layers.trails) for (const robot of robots) drawTrail(brush, robot, isPlain(robot));
  for (const body of scene.bodies.values()) {
    if (brush.viewport.shows(body.pose, body.radius)) drawBody(brush, body);
  }
  for (const railway of railways) drawTrains(brush, scene, railway);
  if (layers.rays) withinWalls(brush, frame, () => robots.forEach((robot) => drawRays(brush, robot)));
  for (const robot of robots) {
    if (projected && robot.state.device) drawPlacingMark(brush, robot);
    else if (isPlain(robot)) drawPlainRobot(brush, robot);
    else drawRobot(brush, robot);
  }
  if (selected && !projected) drawSelection(brush, selected, scene.isLive);

  const narrow = brush.viewport.width < NARROW_PIXELS;
  const named = robots.filter((robot) => robots.length <= MOST_NAMES || standsOut(robot, selected));
  if (layers.names) drawNames(brush, named, selected, projected ? 16 : narrow ? 10 : 12);
  if (!projected && !narrow) drawScaleBar(brush);
}
