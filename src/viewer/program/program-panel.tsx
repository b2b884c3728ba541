import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { command, request } from '../api/requests.js';
import { showMessage, type Tone } from '../messages.js';
import { Callout } from '../panels/parts.js';
import { usePolling } from '../panels/polling.js';
import type { PanelProps } from '../panels/side-panels.js';
import { inPageWords } from '../panels/words.js';
import { group } from '../preferences.js';
import type { RobotPiece } from '../scene/pieces.js';
import { type Check, check } from './check.js';
import { CodeEditor, type Fault } from './code-editor.js';
import { type Draft, isDraftKept, storedDraft, storeDraft, tagOf, toAesl } from './draft.js';
import { FileButtons } from './file-buttons.js';
import { RobotChoice, useChosenRobot } from './robot-choice.js';
import { ThymioFace } from './thymio-face.js';
import { Variables } from './variables.js';

const POLL_MILLISECONDS = 200;
/** So that a word that is half typed is not yet called wrong. */
const CHECK_MILLISECONDS = 400;
const NO_ROBOT = 'Choose a Thymio first.';

/** What GET /api/robots/NAME/variables gives. */
interface Machine {
  readonly variables: Readonly<Record<string, readonly number[]>>;
  readonly own: readonly string[];
  readonly state: 'none' | 'paused' | 'running' | 'stopped';
  readonly ending: { readonly kind: string; readonly reason: string; readonly line?: number } | null;
  /** What its program was loaded with. */
  readonly tag: string | null;
}

/** Writes an Aseba program, runs it on a Thymio, and watches that. */
export function ProgramPanel({ viewer }: PanelProps): VNode {
  const { scene } = viewer;
  const [draft, setDraft] = useState(storedDraft);
  const [robot, choose] = useChosenRobot(scene);
  const tag = useMemo(() => tagOf(draft), [draft]);
  const machine = useMachine(robot);
  const checked = useCheck(draft, machine);

  const change = (next: Draft): void => {
    setDraft(next);
    storeDraft(next);
  };
  const run = (): void => {
    if (!robot) return showMessage(NO_ROBOT);
    choose(robot);
    void command('POST', `${robot.path}/program`, { text: toAesl(draft), tag, group: group.value });
  };
  const stop = (): unknown => (robot ? command('POST', `${robot.path}/program/stop`) : showMessage(NO_ROBOT));
  const isOnRobot = machine?.tag === tag;
  const fault = faultOf(checked, isOnRobot ? machine : undefined);
  const [status, tone] = statusOf(checked, machine, isOnRobot, robot?.state.limit);
  const definitions = [
    ...draft.events.map(({ name }) => `event ${name}`),
    ...draft.constants.map((pair) => pair.join(' = ')),
  ];

  return (
    <section id="program">
      <FileButtons viewer={viewer} draft={draft} onReplace={change} />
      <CodeEditor
        source={draft.source}
        fault={fault}
        onChange={(source) => change({ ...draft, source, isInFile: false })}
        onRun={run}
      />
      <p class="hint">{definitions.length > 0 && `The file also defines: ${definitions.join(', ')}`}</p>
      {!isDraftKept() && (
        <Callout tone="warn">This browser does not keep your program. Download it before you reload.</Callout>
      )}
      <div id="running" class="fields">
        <RobotChoice scene={scene} robot={robot} onChoose={choose} />
        <button id="run" class="primary" title="Ctrl+Enter" onClick={run}>
          Run
        </button>
        <button id="stop-program" onClick={stop}>
          Stop
        </button>
      </div>
      <div role="status">
        <Callout id="program-status" tone={tone}>
          {status}
        </Callout>
      </div>
      {robot && (
        <div id="watch">
          <ThymioFace robot={robot} />
          <Variables variables={machine?.variables ?? {}} own={machine?.own ?? []} />
        </div>
      )}
    </section>
  );
}

function useMachine(robot: RobotPiece | undefined): Machine | undefined {
  const [polled, setPolled] = useState<{ robot: RobotPiece; machine: Machine }>();
  usePolling(
    async (ended) => {
      const machine = robot && (await request<Machine>('GET', `${robot.path}/variables`));
      if (machine && !ended.aborted) setPolled({ robot, machine });
    },
    POLL_MILLISECONDS,
    [robot],
  );
  return polled?.robot === robot ? polled?.machine : undefined;
}

function useCheck(draft: Draft, machine: Machine | undefined): Check {
  const extras = Object.entries(machine?.variables ?? {})
    .filter(([name]) => name.startsWith('_real.'))
    .map(([name, words]) => ({ name, size: words.length }));
  const [checked, setChecked] = useState(() => check(draft, extras));
  useEffect(() => {
    const timer = setTimeout(() => setChecked(check(draft, extras)), CHECK_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [draft, extras.length]);
  return checked;
}

function faultOf({ fault }: Check, machine: Machine | undefined): Fault | undefined {
  if (fault) return { message: fault.reason, ...fault.position };
  const ending = machine?.ending;
  return ending?.line ? { message: ending.reason, line: ending.line } : undefined;
}

function statusOf(
  { fault, fullness = 0 }: Check,
  machine: Machine | undefined,
  isOnRobot: boolean,
  limit: string | null | undefined,
): [string, Tone] {
  if (fault) return [fault.message, 'bad'];
  if (machine?.state === 'running') {
    if (!isOnRobot)
      return ['The robot runs another text than this. Run puts this one in its place.', 'accent'];
    return limit
      ? [`The program runs, but the wheels do not follow it: ${limit}.`, 'warn']
      : ['Running.', 'good'];
  }
  if (machine?.state === 'paused') return ['The robot’s program is waiting to start.', 'warn'];
  const ending = isOnRobot && machine?.ending;
  if (ending)
    return [
      `The program has ended: ${inPageWords(ending.reason).replace(/\.$/, '')}.`,
      ending.kind === 'failed' ? 'bad' : 'plain',
    ];
  return [`No errors. It takes ${Math.ceil(100 * fullness)}% of the robot’s memory.`, 'plain'];
}
