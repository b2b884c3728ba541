import type { RobotPiece } from '../pieces.js';
import { railwaysOf } from '../railways.js';
import type { Scene } from '../scene.js';
import type { Brush } from './brush.js';
import { drawBody, drawFloor, drawGrid, drawScaleBar } from './floor.js';
import { drawName, drawPlacingMark, drawRays, drawSelection, drawTrail } from './overlays.js';
import { drawRobot } from './robot.js';
import { drawTrack } from './track.js';
import { drawTrains } from './trains.js';

/** With more robots than this in view, only physical and selected ones are named. */
const MOST_NAMES = 40;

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
  if (layers.rays) for (const robot of robots) drawRays(brush, robot);
  for (const robot of robots) {
    if (projected && robot.state.device) drawPlacingMark(brush, robot);
    else drawRobot(brush, robot);
  }
  if (selected && !projected) drawSelection(brush, selected, scene.isLive);

  const size = projected ? 16 : brush.viewport.width < 560 ? 10 : 12;
  for (const robot of layers.names ? robots : []) {
    if (robots.length <= MOST_NAMES || robot.state.device || robot === selected) drawName(brush, robot, size);
  }
  if (!projected) drawScaleBar(brush);
}
