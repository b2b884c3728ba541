import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { MatchPhase, MatchState } from '../../bridge/match-state.js';
import { round } from '../../support/numbers.js';
import { command } from '../api/requests.js';
import type { Tone } from '../messages.js';
import { Callout, Chip } from '../panels/parts.js';
import { Question } from '../panels/question.js';
import type { PanelProps } from '../panels/side-panels.js';
import { inPageWords } from '../panels/words.js';
import { isPhysical } from '../scene/pieces.js';
import { Homing } from './homing.js';
import { headlineOf } from './standings.js';

const MOST_ROWS = 50;
const PHASE_TONES: Record<MatchPhase, Tone> = {
  idle: 'plain',
  ready: 'accent',
  countdown: 'warn',
  running: 'good',
  finished: 'accent',
};
const RULES: Record<MatchState['rule'], [title: string, aim: string]> = {
  sumo: ['Sumo', 'The last robot in the ring wins.'],
  reach: ['Race', 'The first robot in its goal wins.'],
  collect: ['Collect', 'The robot that brings the most bodies into its goal wins.'],
  laps: ['Laps', 'The first robot to finish its laps, through every zone in turn, wins.'],
};

/** The referee's buttons, and the score. */
export function MatchPanel({ viewer: { scene } }: PanelProps): VNode | null {
  const { match, homing = [] } = scene.frame.state;
  if (!match) return null;
  const { phase, outcome, reason } = match;
  const [title, aim] = RULES[match.rule];
  const isOn = phase === 'countdown' || phase === 'running';
  // Not `disabled`, which would drop the focus as the phase changes.
  const button = (label: string, path: string, applies: boolean, hint: string): VNode => (
    <button
      class={label === 'Start' ? 'primary' : ''}
      title={hint}
      aria-disabled={!applies}
      onClick={() => applies && void command('POST', path)}
    >
      {label}
    </button>
  );
  return (
    <section id="match">
      <h2>
        {title} <Chip tone={PHASE_TONES[phase]}>{phase}</Chip>
      </h2>
      <p class="hint">
        {aim} It lasts at most {scene.frame.world.match?.seconds}&nbsp;s.
      </p>
      <div id="referee" class="live">
        {scene.robots.some(isPhysical) &&
          button('Home', 'home', !isOn, 'Real robots drive to their start marks')}
        {button('Ready', 'match/ready', !isOn, 'Put things back, and hold every robot')}
        {button('Start', 'match/start', !isOn, 'Count down, and free all robots at once')}
        {button('Abort', 'match/abort', phase !== 'idle', 'Call the match off, and hold no robot')}
      </div>
      {reason && (
        <Callout id="verdict" tone={outcome === 'won' ? 'good' : outcome === 'draw' ? 'accent' : 'warn'}>
          <b>{headlineOf(match)}.</b> {inPageWords(reason)}
        </Callout>
      )}
      {homing.map((each) => (
        <Homing key={each.robot} homing={each} />
      ))}
      <Scores match={match} />
      {match.series.played > 0 && <Corrections key={match.series.played} />}
    </section>
  );
}

const CORRECTIONS = [
  { label: 'Take back', question: 'Strike the last bout from the standings?', path: 'match/take-back' },
  { label: 'Clear standings', question: 'Set every robot’s wins to 0?', path: 'match/clear' },
];

/** Neither can be undone, so each asks first. */
function Corrections(): VNode {
  const [asked, setAsked] = useState<(typeof CORRECTIONS)[number]>();
  const confirm = (path: string): void => {
    setAsked(undefined);
    void command('POST', path);
  };
  return (
    <>
      <div id="corrections" class="buttons live">
        {CORRECTIONS.map((each) => (
          <button aria-pressed={each === asked} onClick={() => setAsked(each)}>
            {each.label}
          </button>
        ))}
      </div>
      {asked && (
        <Question
          id="correction"
          answers={['Yes', 'No']}
          onGo={() => confirm(asked.path)}
          onStay={() => setAsked(undefined)}
        >
          {asked.question}
        </Question>
      )}
    </>
  );
}

function Scores({ match: { scores, series } }: { match: MatchState }): VNode {
  const all = Object.entries(scores);
  const rows = all.length > MOST_ROWS ? all.sort(([, a], [, b]) => b - a).slice(0, MOST_ROWS) : all;
  return (
    <>
      <table id="scores">
        <tr>
          <th scope="col">Robot</th>
          <th scope="col">Score</th>
          <th scope="col">Wins</th>
        </tr>
        {rows.map(([name, score]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{round(score, 2)}</td>
            <td>{series.wins[name] ?? 0}</td>
          </tr>
        ))}
      </table>
      <p class="hint">{series.played > 0 && `${series.played} played, ${series.draws} drawn.`}</p>
    </>
  );
}
