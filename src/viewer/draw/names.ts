import { compose, type Point } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import type { Piece, RobotPiece } from '../pieces.js';
import { type Brush, COLORS } from './brush.js';

const LONGEST_NAME = 24;

interface Plate extends Point {
  readonly width: number;
}

function captionOf({ name, state: { device } }: RobotPiece): string {
  const letters = [...name];
  const shortName = letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME).join('')}…` : name;
  if (!device) return shortName;
  const link = device.state === 'online' ? 'physical' : device.state;
  // The isolate keeps a right-to-left name from turning the rest round.
  return `\u2068${shortName}\u2069 · ${device.mayBeMoving ? 'may be moving' : link}`;
}

/** Physical robots and the selected one are always named. */
export function standsOut(robot: RobotPiece, selected: Piece | undefined): boolean {
  return robot.state.device !== null || robot === selected;
}

/**
 * Each name goes above its robot, or else below, or is left out where it would hide another name.
 * `size` is the type's, in pixels.
 */
export function drawNames(
  brush: Brush,
  robots: readonly RobotPiece[],
  selected: Piece | undefined,
  size: number,
): void {
  const { context, viewport } = brush;
  const height = 1.7 * size;
  const placed: Plate[] = [];
  const isFree = ({ x, y, width }: Plate): boolean =>
    y > height / 2 &&
    y < viewport.height - height / 2 &&
    placed.every(
      (other) => Math.abs(other.y - y) > height || Math.abs(other.x - x) > (other.width + width) / 2,
    );

  brush.font(`600 ${size}px`, 'center');
  const outstanding = new Set(robots.filter((robot) => standsOut(robot, selected)));
  for (const robot of new Set([...outstanding, ...robots])) {
    const { pose, model, state } = robot;
    if (!viewport.shows(pose, model.radius)) continue;
    const caption = captionOf(robot);
    const width = context.measureText(caption).width + 1.2 * size;
    const x = clamp(viewport.toScreen(pose).x, width / 2, viewport.width - width / 2);
    const corners = model.outline.map((corner) => compose(pose, { ...corner, angle: 0 }).y);
    const levels = corners.length > 0 ? corners : [pose.y - model.radius, pose.y + model.radius];
    const onScreen = (y: number): number => viewport.toScreen({ x: pose.x, y }).y;
    const above = { x, y: onScreen(Math.max(...levels)) - height, width };
    const below = { x, y: onScreen(Math.min(...levels)) + height, width };
    const knobIsAbove = robot === selected && Math.sin(pose.angle) > 0.3;
    const free = (knobIsAbove ? [below, above] : [above, below]).find(isFree);
    if (!free && !outstanding.has(robot)) continue;
    const plate = free ?? above;
    placed.push(plate);
    brush.onScreen(plate);
    brush.box(0, 0, width, height, size).fill(state.device ? COLORS[state.device.state] : COLORS.ink, 0.92);
    brush.text(caption, 0, COLORS.paper);
  }
}
