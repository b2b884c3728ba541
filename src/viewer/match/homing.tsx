import type { VNode } from 'preact';
import type { HomingState } from '../../bridge/match-state.js';
import { Callout } from '../panels/parts.js';
import { inPageWords } from '../panels/words.js';
import { t } from '../texts/viewer.js';

/** How a real robot's way to its start mark goes. */
export function Homing({ homing: { robot, phase, distance, reason } }: { homing: HomingState }): VNode {
  if (phase === 'failed') return <Callout tone="bad">{inPageWords(reason ?? '')}</Callout>;
  if (phase === 'home') return <Callout tone="good">{t('gotHome', { robot })}</Callout>;
  return <Callout tone="accent">{t('homing', { robot, phase, distance: distance.toFixed(0) })}</Callout>;
}
