import { compose, type Point, toRadians } from '../../geometry/pose.js';
import type { Piece, RobotPiece } from '../pieces.js';
import type { Viewport } from '../viewport.js';
import { type Brush, COLORS } from './brush.js';
import { chevron, traceHull } from './robot.js';

// What is drawn about a robot, rather than of it.

const RAY = '#f0563a';
const TRAIL_BANDS = 4;
const RING_PIXELS = 8;
const KNOB_PIXELS = 30;

/** Fades towards its old end, in a few bands. A short one needs only one. */
export function drawTrail(brush: Brush, { trail, pose, state }: RobotPiece, thin: boolean): void {
  if (trail.length === 0) return;
  const points = [...trail, pose];
  const bands = points.length > 4 * TRAIL_BANDS ? TRAIL_BANDS : 1;
  const color = state.device ? COLORS.online : COLORS.accent;
  const cut = (band: number): number => Math.round(((points.length - 1) * band) / bands);
  brush.context.lineCap = 'butt';
  for (let band = 0; band < bands; band++) {
    const opacity = (0.7 * (band + 1)) / (bands + 1);
    brush.line(points.slice(cut(band), cut(band + 1) + 1));
    if (thin) brush.hairline(color, opacity);
    else brush.stroke(color, 2.5, { opacity });
  }
  brush.context.lineCap = 'round';
}

export function drawRays(brush: Brush, { model: { proximity }, pose, rays }: RobotPiece): void {
  proximity?.sensors.forEach((sensor, index) => {
    const length = rays[index];
    if (length === undefined) return;
    brush.at(compose(pose, { ...sensor, angle: toRadians(sensor.angle) }));
    const senses = length < proximity.range;
    const spread = length * 0.11;
    brush.polygon([
      { x: 0, y: 0 },
      { x: length, y: spread },
      { x: length, y: -spread },
    ]);
    brush.fill(RAY, senses ? 0.45 : 0.11);
    if (senses) brush.disc(length, 0, Math.min(0.6, 3 * brush.pixel)).fill(RAY);
  });
}

/** For the projector: the outline into which a physical robot goes, and which way it faces. */
export function drawPlacingMark(brush: Brush, { pose, model, state: { device } }: RobotPiece): void {
  const color = COLORS[device?.state ?? 'online'];
  brush.at(pose);
  traceHull(brush, model).stroke(COLORS.paper, 9).stroke(color, 5).fill(color, 0.15);
  for (const tip of [model.radius / 2, model.radius + 2]) {
    brush.line(chevron(tip, 1.8)).stroke(COLORS.paper, 9).stroke(color, 5);
  }
}

/** Where the knob that turns a piece lies in the world. */
export function knobOf({ pose, radius }: Piece, { scale }: Viewport): Point {
  return compose(pose, { x: radius + KNOB_PIXELS / scale, y: 0, angle: 0 });
}

export function drawSelection(brush: Brush, piece: Piece, withKnob: boolean): void {
  brush.at(piece.pose);
  const ring = piece.radius + RING_PIXELS * brush.pixel;
  brush.disc(0, 0, ring).stroke(COLORS.accent, 2);
  if (!withKnob) return;
  const knob = piece.radius + KNOB_PIXELS * brush.pixel;
  brush
    .line([
      { x: ring, y: 0 },
      { x: knob, y: 0 },
    ])
    .stroke(COLORS.accent, 2);
  brush
    .disc(knob, 0, 7 * brush.pixel)
    .fill(COLORS.accent)
    .stroke(COLORS.paper, 2);
}
