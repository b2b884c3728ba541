import { z } from 'zod';
import type { LessonView, MarksRow, Work } from '../../servers/web/lesson-protocol.js';
import { json } from '../../servers/web/replies.js';
import type { Route } from '../../servers/web/router.js';
import { change, get, needs, NO_FIELDS } from '../../servers/web/routes/route.js';
import { Refusal } from '../../support/errors.js';
import { filesOf } from './download.js';
import type { Lesson } from './lesson.js';

/** In bytes. One in each language and the best must fit into one file of the state folder. */
const LARGEST_PROGRAM = 200_000;
/** The ending tells the language, and only these have a sandbox. */
const PROGRAM = z.strictObject({
  file: z.enum(['program.py', 'program.blocks', 'program.aesl']),
  text: z.string(),
});

const HAND_IN = z.strictObject({ task: z.string(), program: PROGRAM });
const BY_NAME = new Intl.Collator('en', { numeric: true });

export function lessonRoutes(lesson: Lesson): Route[] {
  const { handIns, queue } = lesson;
  const sorted = (): Work[] =>
    handIns.all.sort((a, b) => BY_NAME.compare(a.task.id, b.task.id) || BY_NAME.compare(a.pupil, b.pupil));
  const queryOf = ({ url = '' }, name: string): string =>
    new URLSearchParams(url.replace(/^[^?]*/, '')).get(name) ?? '';

  const forAll = [
    get(/^\/api\/lesson$/, (_, __, authorize) => {
      const [{ name }, table = null] = [authorize(), lesson.onTable?.id];
      const revision = lesson.handedOut.map(({ id }) => lesson.tasks.get(id)?.edition).join();
      const result = (name && table && handIns.find(name, table)?.table) || null;
      return json({ revision, table, queue: queue.state, result } satisfies LessonView);
    }),
    get(/^\/api\/lesson\/tasks$/, () => json({ tasks: lesson.handedOut })),
  ];
  const forPupils = [
    get(/^\/api\/lesson\/programs$/, (_, request, authorize) =>
      json({ programs: handIns.find(authorize().name ?? '', queryOf(request, 'task'))?.programs ?? [] }),
    ),
    change(
      'PUT',
      /^\/api\/lesson\/programs$/,
      HAND_IN,
      ({ task, program }, _, __, authorize) => lesson.save(authorize().name ?? '', task, program),
      LARGEST_PROGRAM,
    ),
    change(
      'POST',
      /^\/api\/lesson\/marks$/,
      HAND_IN,
      ({ task, program }, _, __, authorize) => lesson.mark(authorize().name ?? '', task, program),
      LARGEST_PROGRAM,
    ),
    change('POST', /^\/api\/lesson\/queue\/leave$/, NO_FIELDS, (_, __, ___, authorize) =>
      remove(authorize().name ?? ''),
    ),
  ];
  const forTeacher = [
    change('POST', /^\/api\/lesson\/tasks$/, NO_FIELDS, async () => ({ task: await lesson.handOut() })),
    change('POST', /^\/api\/lesson\/queue\/pause$/, NO_FIELDS, () => queue.pause()),
    change('POST', /^\/api\/lesson\/queue\/remove$/, z.strictObject({ pupil: z.string() }), ({ pupil }) =>
      remove(pupil),
    ),
    get(/^\/api\/lesson\/marks$/, () => json({ rows: sorted().map(rowOf) })),
    get(/^\/api\/lesson\/work$/, (_, request) => {
      const work = handIns.find(queryOf(request, 'pupil'), queryOf(request, 'task'));
      if (work) return json(work);
      throw new Refusal('That pupil has saved nothing for that task. See /api/lesson/marks.', 'not-found');
    }),
    get(/^\/api\/lesson\/download$/, async () => ({
      type: 'application/zip',
      body: Buffer.from(await lesson.thread.run('zip', filesOf(sorted()))),
    })),
  ];
  const enqueue = change(
    'POST',
    /^\/api\/lesson\/queue$/,
    HAND_IN,
    ({ task, program }, _, __, authorize) => lesson.enqueue(task, program, authorize),
    LARGEST_PROGRAM,
  );
  const start = change('POST', /^\/api\/lesson\/queue\/start$/, NO_FIELDS, () => queue.start());

  function remove(pupil: string): object {
    if (!queue.state.pupils.includes(pupil)) return { ignored: `${pupil} is not in the queue.` };
    queue.remove(pupil);
    return {};
  }

  return [
    ...forAll,
    ...forPupils.map((route) => needs('handIn', route)),
    ...forTeacher.map((route) => needs('manage', route)),
    needs('queue', enqueue),
    needs('callMatch', start),
  ];
}

function rowOf({ pupil, task: { id, title }, best, isMarked, table }: Work): MarksRow {
  return { pupil, task: id, title, marks: best?.marks ?? null, isMarked, table: table ?? null };
}
