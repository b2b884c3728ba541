import type { VNode } from 'preact';
import type { HomingState } from '../../bridge/match-state.js';
import { Callout } from '../panels/parts.js';
import { inPageWords } from '../panels/words.js';

/** How a real robot's way to its start mark goes. */
export function Homing({ homing: { robot, phase, distance, reason } }: { homing: HomingState }): VNode {
  if (phase === 'failed') return <Callout tone="bad">{inPageWords(reason ?? '')}</Callout>;
  if (phase === 'home') return <Callout tone="good">{robot} got home.</Callout>;
  return (
    <Callout tone="accent">
      {robot} {phase === 'waiting' ? 'waits for its turn to drive home' : 'is driving home'},{' '}
      {distance.toFixed(0)} cm away.
    </Callout>
  );
}
