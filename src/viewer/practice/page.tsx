import type { VNode } from 'preact';
import type { PackedTask } from '../../servers/web/packed-task.js';
import { inLanguage } from '../../world/world.js';
import { Callout, Chip } from '../panels/parts.js';
import { LocaleSwitch } from '../texts/locale-switch.js';
import { locale } from '../texts/texts.js';
import { ArenaPane } from './arena-pane.js';
import type { Practice } from './practice.js';
import { ProgramPane } from './program-pane.js';
import { ResultPane } from './result-pane.js';
import { t } from './words.js';
import { programOf, type Workbook } from './workbook.js';

/** More tasks than this are chosen from a list. */
const MOST_BUTTONS = 12;
const LONGEST_NAME = 60;

const titleOf = ({ task }: PackedTask): string => inLanguage(task.title, locale);

export function Page({ practice }: { practice: Practice }): VNode {
  const { workbook, room, notice } = practice;
  return (
    <div id="practice">
      <header>
        <h1>
          <img src="practice/icon.svg" alt="" width={26} height={26} />
          <span>robobridge</span>
        </h1>
        <TaskChoice practice={practice} />
        {practice.isReadyOffline && (
          <Chip id="offline" tone="plain">
            {t('offline')}
          </Chip>
        )}
        {room ? (
          <bdi id="pupil">{room.pupil}</bdi>
        ) : (
          <input
            id="pupil"
            aria-label={t('name')}
            placeholder={t('name')}
            title={t('nameHint')}
            maxLength={LONGEST_NAME}
            value={practice.pupil}
            onInput={({ currentTarget }) => (practice.pupil = currentTarget.value)}
          />
        )}
        <LocaleSwitch />
      </header>
      {workbook ? (
        <Desk key={workbook.task.id} practice={practice} workbook={workbook} />
      ) : (
        <Callout tone="warn">{notice?.text}</Callout>
      )}
    </div>
  );
}

function TaskChoice({ practice }: { practice: Practice }): VNode {
  const { tasks, workbook } = practice;
  const labelOf = (task: PackedTask): string =>
    practice.hasPassed(task) ? `${titleOf(task)} (${t('status.passed')})` : titleOf(task);
  if (tasks.length > MOST_BUTTONS)
    return (
      <nav aria-label={t('tasks')}>
        <select
          aria-label={t('tasks')}
          onChange={({ currentTarget }) => void practice.open(tasks[currentTarget.selectedIndex])}
        >
          {tasks.map((task) => (
            <option key={task.id} selected={task === workbook?.task}>
              {labelOf(task)}
            </option>
          ))}
        </select>
      </nav>
    );
  return (
    <nav aria-label={t('tasks')}>
      {tasks.length > 1 &&
        tasks.map((task, at) => (
          <button
            key={task.id}
            class={practice.hasPassed(task) ? 'passed' : undefined}
            title={labelOf(task)}
            aria-label={`${at + 1}. ${labelOf(task)}`}
            aria-current={task === workbook?.task}
            onClick={() => void practice.open(task)}
          >
            {at + 1}
          </button>
        ))}
    </nav>
  );
}

function Desk({ practice, workbook }: { practice: Practice; workbook: Workbook }): VNode {
  const { runner, room, tasks } = practice;
  const { task } = workbook.task;
  const program = programOf(workbook.draft);
  const next = tasks[tasks.indexOf(workbook.task) + 1];
  return (
    <main data-language={workbook.language}>
      <section id="task" tabIndex={0}>
        <h2>
          {titleOf(workbook.task)}
          {task.checks.length > 0 && <small>{t('limit', { seconds: task.seconds })}</small>}
        </h2>
        <p>{inLanguage(task.text, locale)}</p>
      </section>
      <ProgramPane practice={practice} workbook={workbook} />
      <ArenaPane runner={runner} program={program} />
      <ResultPane {...{ runner, task, program }} onNext={next && (() => void practice.open(next))}>
        {room && <room.Buttons task={workbook.task} program={program} />}
      </ResultPane>
    </main>
  );
}
