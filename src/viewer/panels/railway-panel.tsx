import type { VNode } from 'preact';
import { mayManage } from '../class/identity.js';
import type { RailwayState } from '../../railway/snapshot.js';
import type { Tone } from '../messages.js';
import { activate, type Railway } from '../scene/railways.js';
import { ByInput, Callout, Chip } from './parts.js';
import type { PanelProps } from './side-panels.js';
import { capitalised, formatTime } from './words.js';

function standingOf({ outcome, waiting }: RailwayState): [text: string, tone: Tone] {
  if (outcome === 'lost') return ['crashed', 'bad'];
  if (outcome === 'won') return ['everyone arrived', 'good'];
  return waiting ? ['waiting for the track to clear', 'warn'] : ['running', 'plain'];
}

function leversOf({ switches, mouths }: RailwayState): { name: string; locked: boolean; text: string }[] {
  return [
    ...switches.map((lever) => ({ ...lever, text: `${lever.name} → ${lever.active}` })),
    ...mouths.map((lever) => ({ ...lever, text: `${lever.built ? 'Remove' : 'Build'} ${lever.name}` })),
  ];
}

function Verdict({ state: { verdict, outcome } }: { state: RailwayState }): VNode | null {
  if (!verdict) return null;
  const result = `${verdict.outcome} after ${formatTime(verdict.seconds)}.`;
  if (outcome !== verdict.outcome)
    return (
      <p class="hint">
        The game before was {result} {verdict.reason}
      </p>
    );
  return (
    <Callout tone={outcome === 'won' ? 'good' : 'bad'}>
      <b>{capitalised(result)}</b> {verdict.reason}
    </Callout>
  );
}

/** How a railway stands, with its switches and mouths as buttons, for those who use the keyboard. */
export function RailwayPanel({
  viewer: { scene },
  railway: { state },
}: PanelProps & { railway: Railway }): VNode {
  const [standing, tone] = standingOf(state);
  return (
    <section class="railway">
      <h2>
        Railway {scene.frame.world.railways.length > 1 && state.index}
        <Chip tone={tone}>{standing}</Chip>
      </h2>
      <Verdict state={state} />
      <div class="buttons">
        {leversOf(state).map(({ name, text, locked }) => (
          // Not `disabled`, which would drop the focus whenever a train passes.
          <button
            key={name}
            aria-disabled={locked || !scene.isLive || !mayManage()}
            onClick={() => activate({ railway: state.index, node: name })}
          >
            {text}
          </button>
        ))}
      </div>
      <details open={!scene.selected}>
        <summary>Rules</summary>
        <ul class="hint">
          <li>Win by emptying every cart. The frontmost full cart empties at a station of its own colour.</li>
          <li>A station with seats fills the first empty cart of its colour, once.</li>
          <li>Lose if trains collide, or one reaches a dead end or an unfinished tunnel.</li>
          <li>
            <ByInput keys="Click" touch="Tap" /> a switch to throw it, or a tunnel mouth to build it. A tunnel
            takes two mouths. A train locks what it is on.
          </li>
        </ul>
      </details>
    </section>
  );
}
