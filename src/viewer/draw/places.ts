import type { Point } from '../../geometry/pose.js';
import type { WorldView } from '../../servers/web/protocol.js';
import { clamp } from '../../support/numbers.js';
import { pointOf, symbolRadius } from '../scene/railways.js';
import { type Brush, COLORS } from './brush.js';
import { overlap, type Plate, shorten } from './names.js';

const MOST_PLACES = 80;
/** Beside a track that is drawn narrower, in pixels, only levers and stations are named. */
const LEAST_TRACK_PIXELS = 14;

interface Place {
  readonly name: string;
  readonly point: Point;
  /** How many pixels below the point its name goes. */
  readonly drop: number;
}

/** Levers and stations come before plain nodes. */
function nodesOf({ railways }: WorldView, scale: number): Place[] {
  return railways.flatMap((layout) =>
    layout.nodes
      .filter(({ type }) => type !== 'node' || layout.cart.width * scale >= LEAST_TRACK_PIXELS)
      .sort((a, b) => Number(a.type === 'node') - Number(b.type === 'node'))
      .map((node) => ({
        name: node.name,
        point: pointOf(node),
        drop: (node.paint ? 2.4 : 1.2) * symbolRadius(layout, scale) * scale + 10,
      })),
  );
}

/** Each at its upper edge, where least goes on. One that is only paint has its id for a name. */
function zonesOf({ zones }: WorldView): Place[] {
  return zones
    .filter(({ id, name }) => name !== id)
    .map((zone) => {
      const top =
        zone.shape === 'circle' ? zone.centre.y + zone.radius : Math.max(...zone.corners.map(({ y }) => y));
      return { name: zone.name, point: { x: zone.centre.x, y: top }, drop: 14 };
    });
}

/** Names a railway's nodes and, but for the projector, the zones. Gives the room that the names take. */
export function drawPlaceNames(brush: Brush, world: WorldView, size: number, projected: boolean): Plate[] {
  const { viewport } = brush;
  const placed: Plate[] = [];
  const [left, right] = [viewport.origin.x, viewport.origin.x + world.width * viewport.scale];
  brush.font(`600 ${size}px`, 'center');
  for (const { name, point, drop } of [
    ...nodesOf(world, viewport.scale),
    ...(projected ? [] : zonesOf(world)),
  ]) {
    const isInside = point.x >= 0 && point.x <= world.width && point.y >= 0 && point.y <= world.height;
    if (placed.length >= MOST_PLACES || !isInside || !viewport.shows(point, 0)) continue;
    const caption = shorten(name);
    const { x, y } = viewport.toScreen(point);
    const width = brush.context.measureText(caption).width + size;
    const plate = { x: clamp(x, left + width / 2, right - width / 2), y: y + drop, width };
    if (placed.some((other) => overlap(plate, other, 1.5 * size))) continue;
    placed.push(plate);
    brush.onScreen(plate);
    brush.box(0, 0, width, 1.5 * size, 4).fill(COLORS.paper, 0.8);
    brush.text(caption, 0, COLORS.ink);
  }
  return placed;
}
