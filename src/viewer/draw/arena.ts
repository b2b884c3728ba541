import type { RobotPiece } from '../pieces.js';
import { railwaysOf } from '../railways.js';
import type { Scene } from '../scene.js';
import type { Brush } from './brush.js';
import { drawBody, drawFloor, drawGrid, drawScaleBar, withinWalls } from './floor.js';
import { drawNames } from './names.js';
import { drawPlacingMark, drawRays, drawSelection, drawTrail } from './overlays.js';
import { drawRobot } from './robot.js';
import { drawTrack } from './track.js';
import { drawTrains } from './trains.js';

/** With more robots than this in view, only physical and selected ones are named. */
const MOST_NAMES = 40;
const NARROW_PIXELS = 560;

export function drawArena(
  brush: Brush,
  scene: Scene,
  robots: readonly RobotPiece[],
  projected: boolean,
): void {
  const { frame, layers, selected } = scene;
  const railways = railwaysOf(frame);
  brush.clear();
  drawFloor(brush, frame);
  if (!frame.ground && !projected) drawGrid(brush, frame);
  for (const railway of railways) drawTrack(brush, railway);

  brush.at();
  if (layers.trails) for (const robot of robots) drawTrail(brush, robot);
  for (const body of scene.bodies.values()) {
    if (brush.viewport.shows(body.pose, body.radius)) drawBody(brush, body);
  }
  for (const railway of railways) drawTrains(brush, scene, railway);
  if (layers.rays) withinWalls(brush, frame, () => robots.forEach((robot) => drawRays(brush, robot)));
  for (const robot of robots) {
    if (projected && robot.state.device) drawPlacingMark(brush, robot);
    else drawRobot(brush, robot);
  }

  const narrow = brush.viewport.width < NARROW_PIXELS;
  const named = robots.filter(
    (robot) => robots.length <= MOST_NAMES || robot.state.device || robot === selected,
  );
  if (layers.names) drawNames(brush, named, projected ? 16 : narrow ? 10 : 12);
  if (projected) return;
  if (selected) drawSelection(brush, selected, scene.isLive);
  if (!narrow) drawScaleBar(brush);
}
