import type { ComponentChildren, VNode } from 'preact';
import type { CheckState } from '../../bridge/task-state.js';
import { summarise } from '../../session/task/marks.js';
import type { CheckDescription, ProgramText, TaskDescription } from '../../world/world.js';
import { Callout } from '../panels/parts.js';
import { isSameProgram, type Runner } from './runner.js';
import { checkText, reasonText, t } from './words.js';

const LOOKS = {
  open: { sign: '', tone: 'plain' },
  passed: { sign: '✓', tone: 'good' },
  failed: { sign: '✕', tone: 'bad' },
};

interface ResultProps {
  readonly runner: Runner;
  readonly task: TaskDescription;
  readonly program: ProgramText;
  /** Undefined if no task follows. */
  readonly onNext: (() => void) | undefined;
  readonly children: ComponentChildren;
}

/** The checks on the seed that is shown, and the marks on all of them. */
export function ResultPane({ runner, task, program, onNext, children }: ResultProps): VNode {
  if (task.checks.length === 0)
    return (
      <section id="result" aria-label={t('result')}>
        <p class="hint">{t('freePlay')}</p>
        {children}
      </section>
    );
  const results = isSameProgram(runner.marks?.program, program) ? runner.marks?.results : undefined;
  const marked = results?.find(({ seed }) => seed === runner.seed);
  const watched = runner.snapshot?.attempt;
  // The arena may still show an earlier program, whose faults help with the next.
  const shown = isSameProgram(runner.started, program) ? (watched ?? marked) : (marked ?? watched);
  const marks = results?.length === runner.seeds.length ? summarise(results) : undefined;
  const hasPassed = marks !== undefined && marks.passed === marks.seeds;
  const most = task.checks.reduce((sum, { points }) => sum + points, 0);
  return (
    <section id="result" aria-label={t('result')}>
      <div id="seeds" class="buttons" role="group" aria-label={t('starts')}>
        <h2 title={t('startsHint')}>{t('starts')}</h2>
        {runner.seeds.map((seed, at) => {
          const result = results?.[at];
          const status = !result ? 'open' : result.status === 'passed' ? 'passed' : 'failed';
          return (
            <button
              key={seed}
              data-tone={LOOKS[status].tone}
              aria-pressed={seed === runner.seed}
              aria-label={`${t('start', { seed })}: ${t(`status.${status}`)}`}
              onClick={() => runner.reset(seed)}
            >
              {seed} {LOOKS[status].sign}
            </button>
          );
        })}
        <button id="try-all" title={t('startsHint')} onClick={() => runner.mark(program)}>
          {t('tryAll')}
        </button>
      </div>
      <ul id="checks">
        {task.checks.map((check, at) => (
          <Check key={at} check={check} state={shown?.checks[at]} />
        ))}
      </ul>
      <div id="verdict" class="heading" role="status">
        {results && (
          <Callout tone={!marks ? 'plain' : hasPassed ? 'good' : 'warn'}>
            {marks ? t(hasPassed ? 'allPassed' : 'somePassed', { ...marks, most }) : t('trying')}
          </Callout>
        )}
        {hasPassed && onNext && <button onClick={onNext}>{t('next')}</button>}
      </div>
      {children}
    </section>
  );
}

function Check({ check, state }: { check: CheckDescription; state: CheckState | undefined }): VNode {
  const { status = 'open', time = null, reason = null, progress = 0 } = state ?? {};
  const steps = check.body?.indices.length ?? check.zones.length;
  return (
    <li data-tone={LOOKS[status].tone} data-status={status}>
      <i role="img" aria-label={t(`status.${status}`)}>
        {LOOKS[status].sign}
      </i>
      <p>
        {checkText(check)}
        {steps > 1 && state && status !== 'passed' && <small>{` ${progress}/${steps}`}</small>}
        {reason && (
          <small class="reason">{t('failedAfter', { seconds: time ?? 0, reason: reasonText(reason) })}</small>
        )}
      </p>
      <small>{t('points', { points: check.points })}</small>
    </li>
  );
}
