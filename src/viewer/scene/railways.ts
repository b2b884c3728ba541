import { distanceBetween, type Point } from '../../geometry/pose.js';
import type { NodeLayout, RailwayLayout, RailwayState } from '../../railway/snapshot.js';
import { command } from '../api/requests.js';
import type { Frame } from '../api/connection.js';
import { showMessage } from '../messages.js';

export interface Railway {
  readonly layout: RailwayLayout;
  readonly state: RailwayState;
}

/** A switch or a tunnel mouth. */
export interface Lever {
  readonly railway: number;
  readonly node: string;
}

export function railwaysOf({ world, state }: Frame): Railway[] {
  return world.railways.flatMap((layout) => {
    const found = state.railways?.find(({ index }) => index === layout.index);
    return found ? [{ layout, state: found }] : [];
  });
}

/** Tells of each game that has ended between two frames. In a replay, the panel alone does. */
export function announceVerdicts(before: Frame, { state, details }: Frame): void {
  const railwayIn = (frame: Frame, index: number): RailwayState | undefined =>
    frame.state.railways?.find((railway) => railway.index === index);
  for (const { index, outcome, verdict } of details.playback ? [] : (state.railways ?? [])) {
    if (outcome !== verdict?.outcome || outcome === railwayIn(before, index)?.outcome) continue;
    showMessage(`That game was ${outcome}. ${verdict.reason}`, {
      tone: outcome === 'won' ? 'good' : 'bad',
      isOver: (frame) => !railwayIn(frame, index)?.verdict,
    });
  }
}

export function pointOf({ pos: [x, y] }: NodeLayout): Point {
  return { x, y };
}

/** In centimetres: the radius of a node's symbol, which stays large enough to see and to click. */
export function symbolRadius({ cart }: RailwayLayout, pixelsPerCm: number): number {
  return Math.max(cart.width * 0.6, 9 / pixelsPerCm);
}

export function leverAt(frame: Frame, point: Point, pixelsPerCm: number): Lever | undefined {
  for (const layout of frame.world.railways) {
    const reach = 1.3 * symbolRadius(layout, pixelsPerCm);
    const distance = (node: NodeLayout): number => distanceBetween(point, pointOf(node));
    const [nearest] = layout.nodes
      .filter((node) => (node.type === 'switch' || node.type === 'specialPlace') && distance(node) <= reach)
      .sort((a, b) => distance(a) - distance(b));
    if (nearest) return { railway: layout.index, node: nearest.name };
  }
  return undefined;
}

export function activate({ railway, node }: Lever): void {
  void command('POST', `railways/${railway}/activate`, { node });
}
