import { Game } from '../../src/railway/game.js';
import { UNIT_CART } from '../../src/railway/level.js';
import { parseLevel } from '../../src/railway/parse-level.js';

/** `kind` is a type, with a colour after it for a station. `neighbours` are names with spaces between. */
export function node(name, x, y, neighbours, kind = 'node') {
  const [type, color] = kind.split(' ');
  const list = neighbours
    .split(' ')
    .filter(Boolean)
    .map((other) => `<neighbour name="${other}"/>`);
  const attributes = `type="${type}" name="${name}"${color ? ` color="${color}"` : ''}`;
  return `<node ${attributes}><position x="${x}" y="${y}"/><neighbours>${list.join('')}</neighbours></node>`;
}

/** Each of `carts` is a colour, or "coal". */
export function train(start, carts = [], { speed = 1, time = 0 } = {}) {
  const parts = carts.map((color) =>
    color === 'coal' ? '<trainPart type="coalWagon"/>' : `<trainPart type="cart" color="${color}"/>`,
  );
  const engine = `<trainPart type="engine" speed="${speed}"/>`;
  return `<train start_node="${start}" start_time="${time}">${engine}${parts.join('')}</train>`;
}

/** One element a line: the first node is on line 3. */
export const levelText = (nodes, trains = []) =>
  ['<level>', '<nodes>', ...nodes, '</nodes>', '<trains>', ...trains, '</trains>', '</level>'].join('\n');

/** Nodes n0, n1, ... joined in order, from [x, y, kind]. */
export function line(points, { prefix = 'n', closed = false } = {}) {
  const { length } = points;
  const nameAt = (at) => (closed || (at >= 0 && at < length) ? `${prefix}${(at + length) % length}` : '');
  return points.map(([x, y, kind], at) =>
    node(nameAt(at), x, y, `${nameAt(at - 1)} ${nameAt(at + 1)}`, kind),
  );
}

export const gameOf = (nodes, trains, rules = {}) =>
  new Game(parseLevel(levelText(nodes, trains), 'level.xml'), {
    cart: UNIT_CART,
    collisionsHalt: false,
    ...rules,
  });

/** Returns what passengers did, such as "red alighted". */
export function play(game, steps, afterStep = () => {}) {
  const events = [];
  const watcher = { setsOff() {}, exchanges: (_train, { color, kind }) => events.push(`${color} ${kind}`) };
  for (let step = 0; step < steps; step++) {
    game.advance(1, watcher);
    afterStep();
  }
  return events;
}

export function distanceToSegment(point, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(1, along));
  return Math.hypot(from.x + dx * share - point.x, from.y + dy * share - point.y);
}

/** How far a part is from the track that leads to its target: rails, the tunnel, or the line-up at the start. */
export function distanceOffTrack({ track }, { plan }, { pose, target, underground }) {
  const origins = underground
    ? track.settings.built
    : track.nodes.filter(({ neighbours }) => neighbours.includes(target.name));
  const next = track.neighbour(target, 0);
  const lineUp = target.name === plan.startNode && {
    x: target.x + (target.x - next.x) * 1e4,
    y: target.y + (target.y - next.y) * 1e4,
  };
  return Math.min(
    ...[...origins, lineUp].filter(Boolean).map((from) => distanceToSegment(pose, target, from)),
  );
}
