import { round } from '../../support/numbers.js';
import type { MarkerPlan } from '../plan.js';
import type { Box, Pen } from './pen.js';

const STEPS = [
  '1. Print at 100% ("actual size"), on matt paper. The ruler on each page must measure exactly 15 cm.',
  '2. Cut along the grey lines. The white margin round each black square must stay.',
  '3. Tape the table markers flat, arrows along y, with their centres where the plan has them. Measure to the millimetre.',
  '4. Stick each robot’s marker flat on its top, centred over the axle, with the arrow pointing forwards.',
  '5. Hang the camera so that it sees every table marker, and measure the height of its lens above the table.',
  '6. Start robobridge with --camera and --camera-height, and open the viewer.',
];
const LINE = 0.6;
const PLAN_HEIGHT = 11;

/** The first page: what to do, and a plan of the table. */
export function drawOverview(pen: Pen, area: Box, plan: MarkerPlan): void {
  const top = area.y + area.height;
  pen.text(`Markers for an arena of ${plan.width} x ${plan.height} cm`, { x: 0, y: top - 0.7 }, { size: 18 });
  STEPS.forEach((step, index) =>
    pen.text(step, { x: 0, y: top - 1.8 - index * LINE }, { fitInto: area.width }),
  );

  const bottom = top - 6 - PLAN_HEIGHT;
  drawPlan(pen.movedBy({ x: 0.8, y: bottom }), area.width - 1.6, plan);
  const rows = Math.max(4, Math.ceil(plan.table.length / 2));
  plan.table.forEach(({ id, centre, size }, index) => {
    const words = `Marker ${id} (${size} cm): centre at x = ${round(centre.x, 1)} cm, y = ${round(centre.y, 1)} cm`;
    pen.text(words, {
      x: (Math.floor(index / rows) * area.width) / 2,
      y: bottom - 1.6 - (index % rows) * LINE,
    });
  });
}

function drawPlan(pen: Pen, room: number, { width, height, table }: MarkerPlan): void {
  const xs = [0, width, ...table.map(({ centre }) => centre.x)];
  const ys = [0, height, ...table.map(({ centre }) => centre.y)];
  const [left, bottom] = [Math.min(...xs), Math.min(...ys)];
  const scale = Math.min(room / (Math.max(...xs) - left), PLAN_HEIGHT / (Math.max(...ys) - bottom));
  const arena = pen.movedBy({ x: -left * scale, y: -bottom * scale });

  arena.outline({ x: 0, y: 0, width: width * scale, height: height * scale });
  arena.text('0, 0', { x: -0.4, y: -0.5 });
  arena.text(`x, to ${width} cm`, { x: (width * scale) / 2, y: -0.5 }, { align: 'centre' });
  arena.text('y', { x: -0.5, y: (height * scale) / 2 - 0.45 });
  arena.arrowUp({ x: -0.4, y: (height * scale) / 2 }, 0.6);
  for (const { id, centre, size } of table) {
    const side = Math.max(0.7, size * scale);
    const [x, y] = [centre.x * scale, centre.y * scale];
    arena.outline({ x: x - side / 2, y: y - side / 2, width: side, height: side });
    arena.text(String(id), { x, y: y - 0.15 }, { size: 12, align: 'centre', fitInto: 0.9 * side });
  }
}
