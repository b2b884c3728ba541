// What a class adds to the practice page.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LessonView } from '../../servers/web/lesson-protocol.js';
import type { PackedTask } from '../../servers/web/packed-task.js';
import type { Identity } from '../../servers/web/protocol.js';
import type { ProgramText } from '../../world/world.js';
import { pupilToken } from '../api/token.js';
import { Callout } from '../panels/parts.js';
import { usePolling } from '../panels/polling.js';
import type { Room } from '../practice/room.js';
import type english from '../texts/room/en.json';
import { loadTexts, textsOf } from '../texts/texts.js';

const POLL_MILLISECONDS = 1500;
const PATIENCE_MILLISECONDS = 8000;
const t = textsOf<typeof english>('room');

const COMPLAINTS: Record<string, keyof typeof english> = {
  400: 'faulty',
  401: 'removed',
  403: 'notAllowed',
  409: 'notNow',
  413: 'tooLarge',
};

/** Always as the pupil, also in a tab that has the teacher's token. An error's message is the reply's status. */
async function ask<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${pupilToken.value}` },
    body: body ? JSON.stringify(body) : null,
    signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
  });
  if (!response.ok) throw new Error(String(response.status));
  return (await response.json()) as Answer;
}

/** Gives nothing unless this browser has joined the class. */
export async function openRoom(): Promise<Room | undefined> {
  const pupil = pupilToken.value && (await ask<Identity>('GET', 'me')).name;
  if (!pupil) return undefined;
  await loadTexts();
  let revision = '';
  let onTasks: ((tasks: readonly PackedTask[]) => void) | undefined;

  async function look(): Promise<LessonView> {
    const view = await ask<LessonView>('GET', 'lesson');
    if (view.revision === revision || !onTasks) return view;
    onTasks((await ask<{ tasks: PackedTask[] }>('GET', 'lesson/tasks')).tasks);
    revision = view.revision;
    return view;
  }

  return {
    pupil,
    watchTasks: (listener) => void (onTasks = listener),
    load: async ({ id }) =>
      (await ask<{ programs: ProgramText[] }>('GET', `lesson/programs?task=${encodeURIComponent(id)}`))
        .programs,
    save: ({ id }, program) => ask('PUT', 'lesson/programs', { task: id, program }),
    // Her results stay here, since the daemon marks the program itself. It does so later anyway if this fails.
    report: ({ id }, program) =>
      void ask('POST', 'lesson/marks', { task: id, program }).catch(() => undefined),
    Buttons: (props) => <Table {...props} pupil={pupil} look={look} />,
  };
}

interface TableProps {
  readonly pupil: string;
  readonly task: PackedTask;
  readonly program: ProgramText;
  readonly look: () => Promise<LessonView>;
}

/** The queue, and her place in it. */
function Table({ pupil, task, program, look }: TableProps): VNode | null {
  const [view, setView] = useState<LessonView>();
  const [complaint, setComplaint] = useState<keyof typeof english>();
  usePolling(async () => setView(await look()), POLL_MILLISECONDS, []);
  if (!view?.table) return null;
  const { queue, result } = view;
  const [isOnTable, place] = [view.table === task.id, queue.pupils.indexOf(pupil)];
  if (!isOnTable && queue.pupils.length === 0) return null;
  const isUnderWay = queue.phase === 'homing' || queue.phase === 'running';
  const post = async (path: string, body?: object): Promise<void> => {
    try {
      await ask('POST', path, body);
      setComplaint(undefined);
      setView(await look());
    } catch (error) {
      setComplaint(COMPLAINTS[(error as Error).message] ?? 'failed');
    }
  };
  return (
    <div id="table">
      <div class="buttons">
        {isOnTable && !(place === 0 && isUnderWay) && (
          <button id="enqueue" onClick={() => void post('lesson/queue', { task: task.id, program })}>
            {t(place < 0 ? 'enqueue' : 'replace')}
          </button>
        )}
        {place >= 0 && <button onClick={() => void post('lesson/queue/leave')}>{t('leave')}</button>}
        <small role="status">{t(queue.phase, { pupil: queue.pupils[0] })}</small>
      </div>
      <ol id="queue" aria-label={t('queue')}>
        {queue.pupils.map((name) => (
          <li key={name} aria-current={name === pupil}>
            <bdi>{name}</bdi>
          </li>
        ))}
      </ol>
      {complaint && <Callout tone="warn">{t(complaint)}</Callout>}
      {isOnTable && result && place < 0 && (
        <Callout id="table-result" tone={result.passed ? 'good' : 'warn'}>
          {t(result.passed ? 'passed' : 'notPassed', { points: result.points })}
        </Callout>
      )}
    </div>
  );
}
