// The teacher's side of a lesson: the queue for the table, and the pupils' work.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LessonView, MarksRow, Work } from '../../servers/web/lesson-protocol.js';
import { inLanguage, type ProgramText } from '../../world/world.js';
import { command, request, send, showFailure } from '../api/requests.js';
import { Callout, Chip } from '../panels/parts.js';
import { usePolling } from '../panels/polling.js';
import { locale } from '../texts/texts.js';

const PHASES = {
  paused: 'paused',
  waiting: 'waiting for pupils',
  homing: 'driving home',
  running: 'running',
};

export function QueueSection(): VNode | null {
  const [view, setView] = useState<LessonView>();
  usePolling(async () => setView(await request<LessonView>('GET', 'lesson')), 500, []);
  if (!view) return null;
  const { phase, reason, pupils } = view.queue;
  const isPaused = phase === 'paused';
  return (
    <section id="queue">
      <div class="heading">
        <h2>
          Queue<small>{PHASES[phase]}</small>
        </h2>
        <button
          title={isPaused ? 'It takes every robot from whoever has it' : 'It stops the robots at once'}
          onClick={() => void command('POST', `lesson/queue/${isPaused ? 'start' : 'pause'}`)}
        >
          {isPaused ? 'Start' : 'Pause'}
        </button>
      </div>
      {reason && <Callout tone="warn">{reason}</Callout>}
      {view.table === null && <p class="hint">Add a task in the World tab, and hand it out.</p>}
      {pupils.map((pupil, at) => (
        <div key={pupil} class="heading">
          <p>
            {at + 1}. <bdi>{pupil}</bdi>
          </p>
          <button onClick={() => void command('POST', 'lesson/queue/remove', { pupil })}>Take out</button>
        </div>
      ))}
    </section>
  );
}

function saveAs(download: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download }).click();
  URL.revokeObjectURL(href);
}

const downloadAll = async (): Promise<void> =>
  saveAs('class.zip', await (await send('GET', 'lesson/download')).blob());

export function MarksSection(): VNode {
  const [rows, setRows] = useState<MarksRow[]>([]);
  usePolling(
    async () => setRows((await request<{ rows: MarksRow[] }>('GET', 'lesson/marks')).rows),
    2000,
    [],
  );
  const tasks = new Map(rows.map(({ task, title }) => [task, inLanguage(title, locale)]));
  return (
    <section id="marks">
      <div class="heading">
        <h2>Marks</h2>
        {rows.length > 0 && (
          <button onClick={() => void downloadAll().catch(showFailure)}>Download all</button>
        )}
      </div>
      {rows.length === 0 && <p class="hint">Nobody has written a program yet.</p>}
      {Array.from(tasks, ([id, title]) => {
        const own = rows.filter(({ task }) => task === id);
        return (
          <details key={id} open>
            <summary>
              <b>{title}</b> <small>{`${own.filter(hasPassed).length} of ${own.length} passed`}</small>
            </summary>
            {own.map((row) => (
              <Row key={row.pupil} row={row} />
            ))}
          </details>
        );
      })}
    </section>
  );
}

const hasPassed = ({ marks }: MarksRow): boolean => marks !== null && marks.passed === marks.seeds;

function Row({ row }: { row: MarksRow }): VNode {
  const { pupil, task, marks, table } = row;
  const [work, setWork] = useState<Work>();
  const open = (): Promise<void> =>
    request<Work>('GET', `lesson/work?${String(new URLSearchParams({ pupil, task }))}`).then(
      setWork,
      showFailure,
    );
  const [latest, best] = [work?.programs.at(-1), work?.best?.program];
  return (
    <>
      <div class="heading">
        <p>
          <bdi>{pupil}</bdi>{' '}
          {table && <small>{`${table.points} on the ${table.real ? '' : 'virtual '}table`}</small>}
        </p>
        <Chip tone={hasPassed(row) ? 'good' : marks ? 'warn' : 'plain'}>
          {marks
            ? `${marks.passed}/${marks.seeds} · ${marks.points} ${marks.points === 1 ? 'point' : 'points'}`
            : 'not marked yet'}
        </Chip>
        <button aria-expanded={!!work} onClick={() => void (work ? setWork(undefined) : open())}>
          {work ? 'Close' : 'Open'}
        </button>
      </div>
      {work && marks?.note && <p class="hint">{marks.note}</p>}
      {best && <Listing title="Best program" pupil={pupil} program={best} />}
      {latest && latest.text !== best?.text && (
        <Listing title="Latest program" pupil={pupil} program={latest} />
      )}
    </>
  );
}

function Listing({ title, pupil, program }: { title: string; pupil: string; program: ProgramText }): VNode {
  const { file, text } = program;
  return (
    <figure>
      <figcaption class="heading">
        <small>{title}</small>
        <button
          onClick={() =>
            saveAs(
              file.replace('program', () => pupil),
              new Blob([text]),
            )
          }
        >
          Download
        </button>
      </figcaption>
      <pre>
        {file.endsWith('.blocks') ? 'These are blocks. Download them, and drop the file on this page.' : text}
      </pre>
    </figure>
  );
}
