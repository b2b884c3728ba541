import type { MatchState } from '../../bridge/match-state.js';
import { round } from '../../support/numbers.js';
import { t } from '../texts/viewer.js';

/** As many as a scoreboard has room for. */
const MOST_LEADERS = 4;

/** Until the first match, a world that has one looks like any other. */
export function hasScore(match: MatchState | undefined): match is MatchState {
  return match !== undefined && (match.phase !== 'idle' || match.series.played > 0);
}

/** Where a match is simply won or lost, the figure to watch is the wins of the series. */
export function leadersOf({ rule, scores, series }: MatchState): { name: string; points: number }[] {
  const figures = rule === 'sumo' || rule === 'reach' ? series.wins : scores;
  const all = Object.keys(scores).map((name) => ({ name, points: round(figures[name] ?? 0, 1) }));
  // A few keep their places, so that the eye finds them.
  return all.length <= MOST_LEADERS ? all : all.sort((a, b) => b.points - a.points).slice(0, MOST_LEADERS);
}

/** In a few words: the clock, or the result. */
export function headlineOf({ phase, countdown, timeLeft, outcome, winner }: MatchState): string {
  if (phase === 'ready') return t('ready');
  if (phase === 'countdown') return t('startIn', { seconds: Math.ceil(countdown) });
  const seconds = Math.ceil(timeLeft);
  if (phase === 'running') return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  if (outcome === 'won') return t('wins', { winner: winner ?? '' });
  return t(outcome === 'draw' ? 'draw' : outcome === 'interrupted' ? 'calledOff' : 'between');
}
