import type { PartState } from '../../railway/snapshot.js';
import type { Railway } from '../scene/railways.js';
import type { Scene } from '../scene/scene.js';
import { type Brush, COLORS, cssColor } from './brush.js';

const BLAST = Array.from({ length: 18 }, (_, index) => {
  const [reach, bearing] = [index % 2 === 0 ? 1.2 : 0.55, (index * Math.PI) / 9];
  return { x: reach * Math.cos(bearing), y: reach * Math.sin(bearing) };
});

export function drawTrains(brush: Brush, scene: Scene, { layout: { cart }, state }: Railway): void {
  state.trains.forEach(({ parts, exploded }, train) => {
    parts.forEach((part, place) => {
      brush.at(scene.partGlider(state.index, train, place).pose, cart.width);
      drawPart(brush, part, cart.length / cart.width);
      if (exploded && place === 0) brush.polygon(BLAST).fill(COLORS.amber, 0.9).stroke(COLORS.offline, 2);
    });
  });
}

/** In cart widths, heading along x. */
function drawPart(brush: Brush, { type, paint, passengers, underground }: PartState, length: number): void {
  const color = cssColor(paint);
  brush.box(0, 0, length, 1, 0.15);
  if (underground) {
    brush.fill(color, 0.15).stroke(color, 1.5, { opacity: 0.7, dash: 3 });
    return;
  }
  brush.fill(color).stroke(COLORS.ink, 1.5);
  const seats = [-0.26, 0, 0.26].map((share) => share * length);
  const seatRadius = Math.min(0.2, length * 0.11);
  if (type === 'engine') {
    brush.box(length * 0.14, 0, length * 0.6, 0.56, 0.28).fill(COLORS.paper, 0.3);
    brush.box(-length * 0.3, 0, length * 0.26, 0.8, 0.08).fill(COLORS.paper, 0.65);
    brush.disc(length * 0.26, 0, 0.17).fill(COLORS.ink);
    brush.disc(length * 0.47, 0, 0.11).fill('#ffe066');
    return;
  }
  brush.box(0, 0, length * 0.84, 0.66, 0.08).fill(COLORS.ink, 0.35);
  for (const x of seats) {
    if (type === 'coalWagon')
      brush
        .disc(x, 0, seatRadius * 1.3)
        .fill('#0b0e13')
        .stroke('#5b6472', 1);
    else if (passengers) brush.disc(x, 0, seatRadius).fill(COLORS.paper);
  }
}
