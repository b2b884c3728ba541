import type { VNode } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { HAND_IN_ENDING } from '../../session/task/hand-in.js';
import { Callout } from '../panels/parts.js';
import { Question } from '../panels/question.js';
import { translate } from '../program/check.js';
import { newDraft } from '../program/draft.js';
import { LANGUAGE_NAMES, LANGUAGES } from '../program/languages.js';
import { BlocksPython, ProgramEditor } from '../program/program-editor.js';
import { Watch } from '../program/watch.js';
import type { Practice } from './practice.js';
import { isSameProgram } from './runner.js';
import { faultText, t } from './words.js';
import { programOf, type Workbook } from './workbook.js';

/** So that a word that is half typed is not yet called wrong. */
const CHECK_MILLISECONDS = 800;
const NO_PROGRAM = { variables: {}, own: [], output: [] };
const ENDINGS = [HAND_IN_ENDING, ...LANGUAGE_NAMES.map((name) => LANGUAGES[name].ending)];

interface PaneProps {
  readonly practice: Practice;
  readonly workbook: Workbook;
}

/** The editor, and under it what the program prints and knows. */
export function ProgramPane({ practice, workbook }: PaneProps): VNode {
  const { runner } = practice;
  const { snapshot } = runner;
  const { draft, language } = workbook;
  const program = programOf(draft);
  const parts = runner.scene?.robot(workbook.task.task.robot)?.model;
  const blocks = useMemo(
    () => (language === 'blocks' ? translate(draft.source, parts) : undefined),
    [draft, parts],
  );
  const sample = useMemo(() => snapshot && { ...snapshot.readings, time: snapshot.state.time }, [snapshot]);
  const first = useRef(draft);
  useEffect(() => {
    // A page that is only looked at need not fetch a language.
    if (draft === first.current && !runner.checked) return;
    const check = (): void => void runner.check(program).catch((error) => practice.fail(error));
    const timer = setTimeout(check, CHECK_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [draft]);

  const isInArena = isSameProgram(runner.started, program);
  const running = isInArena && snapshot?.isUnderWay && !snapshot.ending ? snapshot.program : undefined;
  const failure = isInArena && snapshot?.ending?.kind === 'failed' ? snapshot.ending : undefined;
  const fault = isSameProgram(runner.checked?.program, program) ? runner.checked?.fault : undefined;
  const { message, line, column } = blocks?.fault
    ? { message: blocks.fault.message }
    : (fault ?? { message: failure?.reason, line: failure?.line });
  const trouble =
    message !== undefined &&
    t(failure && !fault ? 'reason.program-failed' : line && !blocks ? 'faultInLine' : 'fault', {
      line,
      reason: faultText(message),
    });

  return (
    <>
      <section id="editor" aria-label={t('program')}>
        <Toolbar practice={practice} workbook={workbook} runsAseba={parts?.runsAseba ?? true} />
        <Notices practice={practice} workbook={workbook} />
        <ProgramEditor
          language={language}
          source={draft.source}
          parts={parts}
          fault={message && line ? { message: faultText(message), line, column } : undefined}
          faultyBlock={blocks?.fault?.block ?? failure?.block}
          running={running}
          onChange={(source) => workbook.change({ ...workbook.draft, source })}
          onRun={() => runner.run(programOf(workbook.draft))}
        />
        <div id="fault" role="status">
          <Callout tone="bad">{trouble}</Callout>
        </div>
      </section>
      <section id="insight" aria-label={t('insight')}>
        {parts && (
          <Watch
            program={snapshot?.program ?? NO_PROGRAM}
            prints={language !== 'aseba'}
            parts={parts}
            sample={sample}
            onSensing={() => undefined}
          />
        )}
        {blocks && (
          <BlocksPython
            text={blocks.text}
            running={running?.line}
            onCarryOn={() => practice.offer(newDraft('python', blocks.text))}
          />
        )}
      </section>
    </>
  );
}

function Toolbar({ practice, workbook, runsAseba }: PaneProps & { runsAseba: boolean }): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const { language } = workbook;
  return (
    <div id="toolbar" class="buttons">
      <div id="languages" class="choices" role="group" aria-label={t('programLanguage')}>
        {LANGUAGE_NAMES.filter((name) => name !== 'aseba' || runsAseba || name === language).map((name) => (
          <button key={name} aria-pressed={name === language} onClick={() => workbook.choose(name)}>
            {name === 'blocks' ? t('blocks') : LANGUAGES[name].title}
          </button>
        ))}
      </div>
      <button
        id="start-again"
        title={t('startAgainHint')}
        onClick={() => practice.offer(workbook.starterIn(language))}
      >
        {t('startAgain')}
      </button>
      <button id="open-file" title={ENDINGS.join(', ')} onClick={() => picker.current?.click()}>
        {t('open')}
      </button>
      <button id="save-file" title={t('saveHint')} onClick={() => practice.saveFile(workbook)}>
        {t('save')}
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ currentTarget }) => {
          const [file] = currentTarget.files ?? [];
          if (file) void practice.openFile(file);
          currentTarget.value = '';
        }}
      />
    </div>
  );
}

function Notices({ practice, workbook: { isKept, isSent } }: PaneProps): VNode {
  return (
    <div id="notices" role="status">
      {!(isKept && isSent) && <Callout tone="warn">{t(isKept ? 'notSent' : 'notKept')}</Callout>}
      {practice.notice && (
        <div class="heading">
          <Callout tone={practice.notice.tone}>{practice.notice.text}</Callout>
          <button aria-label={t('dismiss')} onClick={() => practice.tell(undefined)}>
            ✕
          </button>
        </div>
      )}
      {practice.offered && (
        <Question
          id="replacing"
          answers={[t('replace'), t('keep')]}
          onGo={() => practice.answer(true)}
          onStay={() => practice.answer(false)}
        >
          {t('replacing')}
        </Question>
      )}
    </div>
  );
}
