import type { MarkerState } from '../../bridge/camera-state.js';
import type { LinkState } from '../../bridge/state.js';
import { compose, ORIGIN, type Point, type Pose, toPose, toRadians } from '../../geometry/pose.js';
import type { ModelView } from '../../servers/web/protocol.js';
import type { Piece, RobotPiece } from '../scene/pieces.js';
import type { Viewport } from '../stage/viewport.js';
import { type Brush, COLORS } from './brush.js';
import { chevron, traceHull } from './robot.js';

// What is drawn about a robot, rather than of it.

const RAY = '#f0563a';
const PAPER_PER_SQUARE = 1.25;
const LEAST_FAN_DEGREES = 3;
const TRAIL_BANDS = 4;
export const RING_PIXELS = 8;
const KNOB_PIXELS = 30;
export const KNOB_RADIUS = 8;

type Round = Pick<Piece, 'pose' | 'radius'>;

/** Fades towards its old end, in a few bands. A short one needs only one. */
export function drawTrail(brush: Brush, { trail, pose, state }: RobotPiece): void {
  if (trail.length === 0) return;
  const points = [...trail, pose];
  const bands = points.length > 4 * TRAIL_BANDS ? TRAIL_BANDS : 1;
  const color = state.device ? COLORS.online : COLORS.accent;
  const cut = (band: number): number => Math.round(((points.length - 1) * band) / bands);
  brush.context.lineCap = 'butt';
  for (let band = 0; band < bands; band++) {
    const opacity = (0.7 * (band + 1)) / (bands + 1);
    brush.line(points.slice(cut(band), cut(band + 1) + 1)).stroke(color, 2.5, { opacity });
  }
  brush.context.lineCap = 'round';
}

/** For a swarm, all in one stroke. */
export function drawThinTrails(brush: Brush, robots: readonly RobotPiece[]): void {
  const { context } = brush;
  context.beginPath();
  for (const { trail, pose } of robots) {
    context.moveTo(pose.x, pose.y);
    for (const { x, y } of trail.toReversed()) context.lineTo(x, y);
  }
  brush.hairline(COLORS.accent, 0.35);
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
    brush.fill(RAY, senses ? 0.75 - (0.5 * length) / proximity.range : 0.09);
    if (senses) brush.disc(length, 0, Math.min(0.6, 3 * brush.pixel)).fill(RAY);
  });
}

/** How far from its twin a real robot may be, as a band round it, and which ways it may face, as a fan. */
export function drawUncertainty(brush: Brush, { pose, model, state: { device } }: RobotPiece): void {
  if (!device?.uncertainty) return;
  const { distance, angle } = device.uncertainty;
  // A wide band is a pale one, or it would hide the arena.
  const opacity = Math.min(0.25, 1.5 / distance);
  brush.at(pose);
  traceHull(brush, model).stroke(COLORS.amber, (2 * distance) / brush.pixel, { opacity });
  if (angle < LEAST_FAN_DEGREES) return;
  const half = toRadians(Math.min(angle, 180));
  brush.line([ORIGIN]).context.arc(0, 0, model.radius + distance + 4, -half, half);
  brush.fill(COLORS.amber, opacity);
}

/** Where a robot starts. It stays on the floor when the robot has left. */
export function drawStartMark(brush: Brush, pose: Pose, model: ModelView, pixels: number): void {
  brush.at(pose);
  traceHull(brush, model)
    .stroke(COLORS.paper, 2 * pixels, { opacity: 0.8 })
    .stroke(COLORS.accent, pixels, { dash: 2 * pixels });
  brush
    .line(chevron(model.radius / 2, model.radius / 4))
    .stroke(COLORS.paper, 2 * pixels, { opacity: 0.8 })
    .stroke(COLORS.accent, pixels);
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

/**
 * For the projector: a plain patch, since the arena's picture falling on a marker would hide it from the camera.
 * On a robot it hides the outline, so it gets a frame in the colour of the `link`.
 */
export function lightMarker(brush: Brush, marker: MarkerState, link: LinkState | undefined): void {
  // A marker that lies high is hit by light that is meant for the floor beside it.
  const side = PAPER_PER_SQUARE * marker.size + 2 * (1 + marker.height / 4);
  brush.at(toPose(marker));
  brush.box(0, 0, side, side, 1);
  if (link) brush.stroke(COLORS[link], 10);
  brush.fill(COLORS.paper);
}

/** Where the knob that turns a piece lies in the world. */
export function knobOf({ pose, radius }: Round, { scale }: Viewport): Point {
  return compose(pose, { x: radius + KNOB_PIXELS / scale, y: 0, angle: 0 });
}

export function drawSelection(brush: Brush, piece: Round, withKnob: boolean): void {
  brush.at(piece.pose);
  brush.disc(0, 0, piece.radius + RING_PIXELS * brush.pixel).stroke(COLORS.accent, 2);
  if (withKnob) drawKnob(brush, piece, RING_PIXELS);
}

/** Its stalk starts `gap` pixels from the piece. */
export function drawKnob(brush: Brush, { pose, radius }: Round, gap: number): void {
  brush.at(pose);
  const outwards = (pixels: number): Point => ({ x: radius + pixels * brush.pixel, y: 0 });
  brush.line([outwards(gap), outwards(KNOB_PIXELS)]).stroke(COLORS.accent, 2);
  brush
    .disc(outwards(KNOB_PIXELS).x, 0, KNOB_RADIUS * brush.pixel)
    .fill(COLORS.accent)
    .stroke(COLORS.paper, 2);
}
