import { compose, type Point, toRadians } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import type { RobotPiece } from '../scene/pieces.js';
import { type Brush, COLORS } from './brush.js';
import { overlap, type Plate } from './names.js';
import { KNOB_RADIUS, knobOf } from './overlays.js';

const READING = '#b8321a';
/** In pixels. A robot with a smaller radius has no room for its readings. */
const LEAST_RADIUS = 14;
const HEIGHT = 16;
/** In centimetres: how far beyond its ray's end a label may go to find room. */
const DETOURS = Array.from({ length: 30 }, (_, step) => step);

/** Writes each sensor's number and reading at the end of its ray, or as much further out as it takes to hide nothing. */
export function drawReadings(
  brush: Brush,
  selected: RobotPiece,
  readings: readonly number[],
  { robots, names }: { robots: readonly RobotPiece[]; names: readonly Plate[] },
): void {
  const { viewport, context } = brush;
  const { proximity, radius } = selected.model;
  if (!proximity || radius * viewport.scale < LEAST_RADIUS) return;
  const placed = [...names, { ...viewport.toScreen(knobOf(selected, viewport)), width: 2 * KNOB_RADIUS }];
  const hidesRobot = ({ x, y, width }: Plate): boolean =>
    [-1, 0, 1].some((side) => {
      const point = viewport.toWorld({ x: x + (side * (width - HEIGHT)) / 2, y });
      return robots.some((robot) => robot.covers(point, HEIGHT / 1.5 / viewport.scale));
    });
  const isFree = (plate: Plate): boolean =>
    !placed.some((other) => overlap(plate, other, HEIGHT + 1)) && !hidesRobot(plate);

  brush.font('600 11px', 'center');
  for (const [index, sensor] of proximity.sensors.entries()) {
    const reading = Math.round(readings[index] ?? 0);
    const senses = reading >= proximity.least;
    const text = senses ? `${index}: ${reading}` : String(index);
    const width = Math.max(HEIGHT, context.measureText(text).width + 8);
    const mount = compose(selected.pose, { ...sensor, angle: toRadians(sensor.angle) });
    const along = (x: number): Point => viewport.toScreen(compose(mount, { x, y: 0, angle: 0 }));
    const plateAt = (detour: number): Plate => {
      const { x, y } = along(proximity.range + detour);
      // Zoomed in, the end of a ray is out of view.
      return {
        x: clamp(x, width / 2, viewport.width - width / 2),
        y: clamp(y, HEIGHT / 2, viewport.height - HEIGHT / 2),
        width,
      };
    };
    const plate = viewport.shows(mount, 0) && DETOURS.map(plateAt).find(isFree);
    if (!plate) continue;
    placed.push(plate);
    brush.onScreen();
    if (senses) brush.line([along(0), plate]).stroke(READING, 1, { opacity: 0.5, dash: 2 });
    brush.onScreen(plate);
    brush.box(0, 0, width, HEIGHT, HEIGHT / 2).fill(senses ? READING : COLORS.ink, senses ? 1 : 0.7);
    brush.text(text, 0, COLORS.paper);
  }
}
