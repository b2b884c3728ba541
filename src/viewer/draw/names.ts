import { compose, type Point } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import type { Piece, RobotPiece } from '../scene/pieces.js';
import { t } from '../texts/viewer.js';
import { type Brush, COLORS } from './brush.js';
import { RING_PIXELS } from './overlays.js';

const LONGEST_NAME = 24;
/** In a crowd, this tells the selected robot's name from its neighbours'. */
const SELECTED = '#1463c2';

/** The room that a label takes on the screen, about its middle. */
export interface Plate extends Point {
  readonly width: number;
}

/** The isolate keeps a right-to-left name from turning the rest round. */
export function shorten(name: string): string {
  const letters = [...name];
  return `\u2068${letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME).join('')}…` : name}\u2069`;
}

function captionOf({ name, state: { device, group } }: RobotPiece): string {
  const link = device?.mayBeMoving
    ? t('mayBeMoving')
    : device?.state === 'online'
      ? t('physical')
      : device && t(`link.${device.state}`);
  return [shorten(name), group && shorten(group), link].filter(Boolean).join(' · ');
}

export function overlap(a: Plate, b: Plate, height: number): boolean {
  return Math.abs(a.y - b.y) <= height && Math.abs(a.x - b.x) <= (a.width + b.width) / 2;
}

/** Physical robots and the selected one are always named. */
export function standsOut(robot: RobotPiece, selected: Piece | undefined): boolean {
  return robot.state.device !== null || robot === selected;
}

/**
 * Each name goes above its robot, or else below, or is left out where it would hide another robot or name.
 * It keeps off the names of `places` if it can. `size` is the type's, in pixels. Gives the room that they take.
 */
export function drawNames(
  brush: Brush,
  robots: readonly RobotPiece[],
  selected: Piece | undefined,
  size: number,
  places: readonly Plate[],
): Plate[] {
  const { context, viewport } = brush;
  const height = 1.7 * size;
  const placed: Plate[] = [];
  const isFree = (plate: Plate): boolean =>
    plate.y > height / 2 &&
    plate.y < viewport.height - height / 2 &&
    !placed.some((other) => overlap(plate, other, height));

  const hidesRobot = (plate: Plate, owner: RobotPiece): boolean =>
    robots.some((robot) => {
      const width = 1.4 * robot.radius * viewport.scale;
      return (
        robot !== owner && overlap(plate, { ...viewport.toScreen(robot.pose), width }, (height + width) / 2)
      );
    });

  brush.font(`600 ${size}px`, 'center');
  const outstanding = new Set(robots.filter((robot) => standsOut(robot, selected)));
  for (const robot of new Set([...outstanding, ...robots])) {
    const { pose, model, state } = robot;
    if (!viewport.shows(pose, model.radius)) continue;
    const caption = captionOf(robot);
    const width = context.measureText(caption).width + 1.2 * size;
    const x = clamp(viewport.toScreen(pose).x, width / 2, viewport.width - width / 2);
    const corners = model.outline.map((corner) => compose(pose, { ...corner, angle: 0 }).y);
    const reach = model.radius + (robot === selected ? (RING_PIXELS - size / 2) / viewport.scale : 0);
    const levels = corners.length > 0 && robot !== selected ? corners : [pose.y - reach, pose.y + reach];
    const onScreen = (y: number): number => viewport.toScreen({ x: pose.x, y }).y;
    const above = { x, y: onScreen(Math.max(...levels)) - height, width };
    const below = { x, y: onScreen(Math.min(...levels)) + height, width };
    const knobIsAbove = robot === selected && Math.sin(pose.angle) > 0.3;
    const sides = (knobIsAbove ? [below, above] : [above, below]).filter(
      (side) => isFree(side) && !hidesRobot(side, robot),
    );
    if (sides.length === 0 && !outstanding.has(robot)) continue;
    const plate =
      sides.find((side) => !places.some((place) => overlap(side, place, height))) ??
      sides[0] ??
      (knobIsAbove ? below : above);
    placed.push(plate);
    brush.onScreen(plate);
    const virtual = robot === selected ? SELECTED : COLORS.ink;
    brush.box(0, 0, width, height, size).fill(state.device ? COLORS[state.device.state] : virtual, 0.92);
    brush.text(caption, 0, COLORS.paper);
  }
  return placed;
}
