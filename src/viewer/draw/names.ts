import { compose, type Point, toRadians } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import type { Piece, RobotPiece } from '../scene/pieces.js';
import { type Brush, COLORS } from './brush.js';
import { RING_PIXELS } from './overlays.js';

const LONGEST_NAME = 24;
const MOST_PLACES = 80;
const READING = '#b8321a';
/** A robot with a smaller radius has no room for its readings. */
const LEAST_LABELLED_PIXELS = 14;

interface Plate extends Point {
  readonly width: number;
}

/** The isolate keeps a right-to-left name from turning the rest round. */
function shorten(name: string): string {
  const letters = [...name];
  return `\u2068${letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME).join('')}…` : name}\u2069`;
}

function captionOf({ name, state: { device, group } }: RobotPiece): string {
  const link = device?.mayBeMoving
    ? 'may be moving'
    : device?.state === 'online'
      ? 'physical'
      : device?.state;
  return [shorten(name), group && shorten(group), link].filter(Boolean).join(' · ');
}

/** The names of places, such as zones and stations, each `drop` pixels below its point if there is room. */
export function drawPlaceNames(
  brush: Brush,
  places: readonly { readonly name: string; readonly point: Point; readonly drop: number }[],
  size: number,
): void {
  const placed: Plate[] = [];
  brush.font(`600 ${size}px`, 'center');
  for (const { name, point, drop } of places) {
    if (placed.length >= MOST_PLACES || !brush.viewport.shows(point, 0)) continue;
    const caption = shorten(name);
    const { x, y } = brush.viewport.toScreen(point);
    const plate = { x, y: y + drop, width: brush.context.measureText(caption).width + size };
    if (placed.some((other) => overlap(plate, other, 1.5 * size))) continue;
    placed.push(plate);
    brush.onScreen(plate);
    brush.box(0, 0, plate.width, 1.5 * size, 4).fill(COLORS.paper, 0.8);
    brush.text(caption, 0, COLORS.ink);
  }
}

/** At the far end of each ray, its sensor's number and what that reads. Gives the room that they take. */
export function drawReadings(
  brush: Brush,
  { model, pose }: RobotPiece,
  readings: readonly number[],
): Plate[] {
  const { proximity, radius } = model;
  if (!proximity || radius * brush.viewport.scale < LEAST_LABELLED_PIXELS) return [];
  brush.font('600 11px', 'center');
  return proximity.sensors.map((sensor, index) => {
    const reading = Math.round(readings[index] ?? 0);
    const senses = reading >= proximity.least;
    const mount = compose(pose, { ...sensor, angle: toRadians(sensor.angle) });
    const text = senses ? `${index}: ${reading}` : String(index);
    const end = brush.viewport.toScreen(compose(mount, { x: proximity.range, y: 0, angle: 0 }));
    const width = Math.max(16, brush.context.measureText(text).width + 8);
    brush.onScreen(end);
    brush.box(0, 0, width, 16, 8).fill(senses ? READING : COLORS.ink, senses ? 1 : 0.55);
    brush.text(text, 0, COLORS.paper);
    return { ...end, width };
  });
}

function overlap(a: Plate, b: Plate, height: number): boolean {
  return Math.abs(a.y - b.y) <= height && Math.abs(a.x - b.x) <= (a.width + b.width) / 2;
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
  taken: readonly Plate[],
): void {
  const { context, viewport } = brush;
  const height = 1.7 * size;
  const placed = [...taken];
  const isFree = (plate: Plate): boolean =>
    plate.y > height / 2 &&
    plate.y < viewport.height - height / 2 &&
    !placed.some((other) => overlap(plate, other, height));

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
    const free = (knobIsAbove ? [below, above] : [above, below]).find(isFree);
    if (!free && !outstanding.has(robot)) continue;
    const plate = free ?? above;
    placed.push(plate);
    brush.onScreen(plate);
    brush.box(0, 0, width, height, size).fill(state.device ? COLORS[state.device.state] : COLORS.ink, 0.92);
    brush.text(caption, 0, COLORS.paper);
  }
}
