import type { VNode } from 'preact';
import type { MatchState } from '../../bridge/match-state.js';
import { inPageWords } from '../panels/words.js';
import { t } from '../texts/viewer.js';
import { headlineOf, leadersOf } from './standings.js';

/** The strip above the arena. */
export function Scoreboard({ match }: { match: MatchState }): VNode {
  const sides = leadersOf(match).map(({ name, points }) => (
    <p key={name} class="side" data-tone={name === match.winner ? 'good' : undefined}>
      <span>{name}</span> <b>{points}</b>
    </p>
  ));
  const reason = inPageWords(match.reason ?? '');
  const half = Math.ceil(sides.length / 2);
  return (
    <div id="scoreboard" role="group" aria-label={t('score')} data-phase={match.phase}>
      <div class="sides">{sides.slice(0, half)}</div>
      <div id="headline">
        <b>{headlineOf(match)}</b>
        <small role="status" title={reason}>
          {reason}
        </small>
      </div>
      <div class="sides">{sides.slice(half)}</div>
    </div>
  );
}
