import type { MatchState } from '../../bridge/match-state.js';
import { headlineOf, leadersOf } from '../match/standings.js';
import { translated } from '../texts/sentences.js';
import { type Brush, COLORS } from './brush.js';
import { shorten } from './names.js';

/** Of the arena's width. The corners stay free for the table's markers. */
const WIDEST = 0.62;

/** For the projector. It is part of the picture, and so lies straight on the table. */
export function drawScore(brush: Brush, match: MatchState): void {
  const { width, height } = brush.viewport;
  const size = Math.min(width, height) / 30;
  const plate = (text: string, y: number, type: number, color: string): void => {
    brush.font(`700 ${type}px`, 'center');
    const needed = brush.context.measureText(text).width + type;
    const shrink = Math.min(1, (WIDEST * width) / needed);
    brush.onScreen({ x: width / 2, y });
    brush.context.scale(shrink, shrink);
    brush.box(0, 0, needed, 1.5 * type, type / 3).fill(color, 0.9);
    brush.text(text, 0, COLORS.paper);
  };
  const scores = leadersOf(match).map(({ name, points }) => `${shorten(name)}: ${points}`);
  plate(scores.join('  ·  '), size, size, COLORS.ink);
  if (match.phase === 'countdown')
    return plate(String(Math.ceil(match.countdown)), height / 2, 5 * size, COLORS.ink);
  plate(headlineOf(match), height - size, size, match.winner === null ? COLORS.ink : COLORS.online);
  if (match.reason) plate(translated(match.reason), height - 2.5 * size, 0.7 * size, COLORS.ink);
}
