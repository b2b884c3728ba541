import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { command } from '../api/requests.js';
import { showMessage, type Tone } from '../messages.js';
import { Callout } from '../panels/parts.js';
import type { PanelProps } from '../panels/side-panels.js';
import { inPageWords } from '../panels/words.js';
import { group } from '../preferences.js';
import { t } from '../texts/program.js';
import { translated } from '../texts/sentences.js';
import { type Check, translate } from './check.js';
import {
  type Draft,
  isDraftKept,
  newDraft,
  storedDraft,
  storeDraft,
  storedLanguage,
  storeLanguage,
  tagOf,
  textOf,
} from './draft.js';
import { FileButtons } from './file-buttons.js';
import { LANGUAGE_NAMES, type LanguageName, LANGUAGES, titleOf } from './languages.js';
import { type Machine, useCheck, useMachine, useSample } from './machine.js';
import { BlocksPython, ProgramEditor } from './program-editor.js';
import { RobotChoice, useChosenRobot } from './robot-choice.js';
import { ThymioFace } from './thymio-face.js';
import { Watch } from './watch.js';

const NO_PROGRAM = { variables: {}, own: [], output: [] };

/** Writes a program in any language, runs it on a robot, and watches that. */
export function ProgramPanel({ viewer }: PanelProps): VNode {
  const { scene } = viewer;
  const [robot, choose] = useChosenRobot(scene);
  const parts = robot?.model;
  const [language, setLanguage] = useState<LanguageName>(
    () => storedLanguage() ?? (scene.robots.some(({ model }) => model.runsAseba) ? 'aseba' : 'blocks'),
  );
  const [drafts, setDrafts] = useState(() => ({
    blocks: storedDraft('blocks'),
    python: storedDraft('python'),
    aseba: storedDraft('aseba'),
  }));
  const [offered, setOffered] = useState<File | Draft>();
  const [isSensing, setSensing] = useState(false);
  const draft = drafts[language];
  const blocks = useMemo(
    () => (language === 'blocks' ? translate(draft.source, parts) : undefined),
    [draft, parts],
  );
  // Where blocks lie makes no other program of them.
  const tag = useMemo(
    () => tagOf(blocks ? blocks.text + blocks.blocks.join() : textOf(draft)),
    [draft, blocks],
  );
  const machine = useMachine(robot);
  const sample = useSample(scene, isSensing ? robot : undefined);
  const checked = useCheck(draft, machine);
  useEffect(() => {
    if (viewer.droppedFile) setOffered(viewer.droppedFile);
    viewer.droppedFile = undefined;
  }, [viewer.droppedFile]);

  const show = (name: LanguageName): void => {
    setLanguage(name);
    storeLanguage(name);
  };
  const change = (next: Draft): void => {
    setDrafts((before) => ({ ...before, [next.language]: next }));
    storeDraft(next);
    show(next.language);
  };
  const unfit =
    language === 'aseba' && parts?.runsAseba === false
      ? t('noAseba', { model: parts.title })
      : blocks?.fault && translated(blocks.fault.message);
  const run = (): void => {
    if (!robot || unfit) return showMessage(unfit ?? t('noRobot'));
    choose(robot);
    void command('POST', `${robot.path}/program`, { text: textOf(draft), language, tag, group: group.value });
  };
  const stop = (): unknown =>
    robot ? command('POST', `${robot.path}/program/stop`) : showMessage(t('noRobot'));
  const carryOn = (): void => {
    const fileName = draft.fileName.replace(/(\.\w+)?$/, LANGUAGES.python.ending);
    setOffered({ ...newDraft('python', blocks?.text), fileName });
  };

  const isOnRobot = machine?.tag === tag;
  const running = isOnRobot && machine.state === 'running' ? machine : undefined;
  const failure = isOnRobot && machine.ending?.kind === 'failed' ? machine.ending : undefined;
  const [status, tone]: [string, Tone] = unfit
    ? [unfit, 'bad']
    : statusOf(blocks ? {} : checked, machine, isOnRobot, robot?.state.limit);
  const definitions = [
    ...draft.events.map(({ name }) => `event ${name}`),
    ...draft.constants.map((pair) => pair.join(' = ')),
  ];
  const face = robot?.model.runsAseba ? <ThymioFace robot={robot} /> : undefined;

  return (
    <section id="program" data-language={language}>
      <div id="file">
        <FileButtons drafts={drafts} language={language} offered={offered} onReplace={change}>
          <div id="languages" class="choices" role="group" aria-label={t('language')}>
            {LANGUAGE_NAMES.map((name) => (
              <button key={name} aria-pressed={name === language} onClick={() => show(name)}>
                {titleOf(name)}
              </button>
            ))}
          </div>
        </FileButtons>
      </div>
      <div id="writing">
        <ProgramEditor
          language={language}
          source={draft.source}
          parts={parts}
          fault={
            checked?.fault ?? (failure?.line ? { message: failure.reason, line: failure.line } : undefined)
          }
          faultyBlock={blocks?.fault?.block ?? failure?.block}
          running={running}
          onChange={(source) => change({ ...draft, source, isInFile: false })}
          onRun={run}
        />
        <p class="hint">{definitions.length > 0 && t('defines', { names: definitions.join(', ') })}</p>
        {!isDraftKept(draft) && <Callout tone="warn">{t('notKept')}</Callout>}
      </div>
      <div id="running" class="fields">
        <RobotChoice scene={scene} robot={robot} onChoose={choose} />
        <button id="run" class="primary" title={blocks ? undefined : t('runKeys')} onClick={run}>
          {t('run')}
        </button>
        <button id="stop-program" onClick={stop}>
          {t('stop')}
        </button>
      </div>
      <div id="outcome" role="status">
        <Callout id="program-status" tone={tone}>
          {status}
        </Callout>
      </div>
      <div id="beside">
        {blocks && <BlocksPython text={blocks.text} running={running?.line} onCarryOn={carryOn} />}
        {robot && (
          <div id="watch">
            {!blocks && face}
            <Watch
              key={robot.name}
              program={machine ?? NO_PROGRAM}
              prints={language !== 'aseba'}
              parts={robot.model}
              sample={sample}
              onSensing={setSensing}
              buttons={blocks && face}
            />
          </div>
        )}
      </div>
    </section>
  );
}

function statusOf(
  checked: Check | undefined,
  machine: Machine | undefined,
  isOnRobot: boolean,
  limit: string | null | undefined,
): [string, Tone] {
  if (checked?.fault) {
    const { line, column, message } = checked.fault;
    return [t('fault', { line, column, reason: translated(message) }), 'bad'];
  }
  if (machine?.state === 'running') {
    if (!isOnRobot) return [t('runsAnother'), 'accent'];
    return limit ? [t('limited', { reason: translated(limit) }), 'warn'] : [t('running'), 'good'];
  }
  if (machine?.state === 'paused') return [t('waiting'), 'warn'];
  const ending = isOnRobot && machine?.ending;
  if (ending)
    return [
      t('ended', { reason: inPageWords(ending.reason).replace(/\.$/, '') }),
      ending.kind === 'failed' ? 'bad' : 'plain',
    ];
  if (checked?.fullness === undefined) return [t('pressRun'), 'plain'];
  return [t('noErrors', { percent: Math.ceil(100 * checked.fullness) }), 'plain'];
}
