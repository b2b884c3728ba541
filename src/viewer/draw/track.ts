import { distanceBetween, type Point, type Pose } from '../../geometry/pose.js';
import type { NodeLayout } from '../../railway/snapshot.js';
import { pointOf, type Railway, symbolRadius } from '../scene/railways.js';
import { type Brush, COLORS, cssColor } from './brush.js';
import { chevron } from './robot.js';

const BALLAST = '#d9d3c7';
const SLEEPER = '#a08563';
const RAIL = '#4a5361';
const STONE = '#7d8796';

function facing(from: Point, to: Point): Pose {
  return { ...from, angle: Math.atan2(to.y - from.y, to.x - from.x) };
}

export function drawTrack(brush: Brush, railway: Railway): void {
  const { layout, state } = railway;
  const { width } = layout.cart;
  const pixels = width * brush.viewport.scale;
  const named = new Map(layout.nodes.map((node) => [node.name, pointOf(node)]));
  const segments = layout.segments.flatMap(([first, second]) => {
    const [from, to] = [layout.nodes[first], layout.nodes[second]];
    return from && to ? [[pointOf(from), pointOf(to)] as const] : [];
  });

  brush.at();
  const tunnel = state.tunnel?.flatMap((name) => named.get(name) ?? []) ?? [];
  brush.line(tunnel).stroke(STONE, pixels, { opacity: 0.2 }).stroke(STONE, 2, { dash: 6 });
  for (const segment of segments) brush.line(segment).stroke(BALLAST, pixels * 1.15);
  for (const [from, to] of segments) {
    brush.at(facing(from, to), width);
    drawRails(brush, distanceBetween(from, to) / width, pixels);
  }

  const radius = symbolRadius(layout, brush.viewport.scale);
  const drawAt = (name: string, towards: string | undefined, draw: () => void): void => {
    const point = named.get(name);
    if (!point) return;
    brush.at(facing(point, (towards !== undefined && named.get(towards)) || point), radius);
    draw();
  };
  for (const node of layout.nodes) {
    if (node.paint) drawAt(node.name, undefined, () => drawStation(brush, node, railway));
  }
  for (const { name, active, locked } of state.switches)
    drawAt(name, active, () => drawSwitch(brush, locked));
  for (const { name, built } of state.mouths) drawAt(name, undefined, () => drawMouth(brush, built));
}

/** Along x, in cart widths. */
function drawRails(brush: Brush, length: number, pixels: number): void {
  const { context } = brush;
  if (pixels > 8) {
    const sleepers = Math.max(1, Math.round(length * 2.5));
    context.lineCap = 'butt';
    context.setLineDash([0.14, length / sleepers - 0.14].map(Math.abs));
    brush
      .line([
        { x: 0.1, y: 0 },
        { x: length, y: 0 },
      ])
      .stroke(SLEEPER, pixels * 0.9);
    context.setLineDash([]);
    context.lineCap = 'round';
  }
  for (const y of [-0.28, 0.28]) {
    brush
      .line([
        { x: 0, y },
        { x: length, y },
      ])
      .stroke(RAIL, Math.max(1, pixels * 0.07));
  }
}

// Symbols are drawn with a radius of 1.

function drawStation(brush: Brush, { name, type, paint }: NodeLayout, { state }: Railway): void {
  const color = cssColor(paint ?? []);
  brush.disc(0, 0, 2).fill(color, 0.22).stroke(color, 2.5);
  if (type !== 'loaderStation') return;
  const waiting = state.waitingPassengers.includes(name);
  for (let seat = 0.5; seat < 6; seat++) {
    const bearing = (seat * Math.PI) / 3;
    brush.disc(2 * Math.cos(bearing), 2 * Math.sin(bearing), 0.36);
    brush.fill(waiting ? color : COLORS.paper).stroke(waiting ? COLORS.paper : color, 1.5);
  }
}

/** It points along x, to the branch that is set. */
function drawSwitch(brush: Brush, locked: boolean): void {
  const color = locked ? STONE : COLORS.amber;
  brush
    .line([
      { x: 0, y: 0 },
      { x: 2.4, y: 0 },
    ])
    .stroke(color, 0.5 / brush.pixel);
  brush.disc(0, 0, 0.85).fill(color).stroke(COLORS.paper, 2);
  brush.line(chevron(0.45, 0.36)).stroke(COLORS.ink, 2);
  brush
    .line([
      { x: -0.45, y: 0 },
      { x: 0.45, y: 0 },
    ])
    .stroke(COLORS.ink, 2);
}

function drawMouth(brush: Brush, built: boolean): void {
  const arch = (radius: number): Brush => {
    const { context } = brush;
    brush.line([
      { x: -radius, y: -1 },
      { x: radius, y: -1 },
    ]);
    context.arc(0, 0, radius, 0, Math.PI);
    context.closePath();
    return brush;
  };
  if (built) {
    arch(1.15).fill(STONE).stroke(COLORS.ink, 1.5);
    arch(0.72).fill(COLORS.ink);
  } else {
    arch(1.15).fill(COLORS.paper, 0.75).stroke(STONE, 2, { dash: 3 });
    brush.box(0, 0, 1, 0.2).fill(STONE).box(0, 0, 0.2, 1).fill(STONE);
  }
}
