import type { Client } from '../../bridge/control.js';
import type { TaskState } from '../../bridge/task-state.js';
import { type Compiled, languageOf, loadLanguage } from '../../programs/compile.js';
import type { Source } from '../../programs/language.js';
import { InputError, Refusal } from '../../support/errors.js';
import type { TaskDescription, World } from '../../world/world.js';
import { Session } from '../session.js';
import { Attempt } from './attempt.js';

/** Those that `grade` tries by default, and so those that a page must try. */
export const TASK_SEEDS = [1, 2, 3, 4, 5];

const ignore = (): void => undefined;

export function taskOf({ task }: World): TaskDescription {
  if (task) return task;
  throw new InputError('This world has no task. Add a "task" element to it, as in course/2-park.json.');
}

/** A session in which nothing but the world, the seed and the programs decides what happens. */
export function openLockstep(world: World, seed: number): Session {
  const log = { error: ignore, warn: ignore, info: ignore, debug: ignore };
  return new Session(world, { seed, lockstep: true, log });
}

/** Only for the languages that have a sandbox. A fault is a `CompileError`. */
export async function compileFor(session: Session, robot: string, source: Source): Promise<Compiled> {
  return session.programs.compile(robot, await loadLanguage(languageOf(source)), source);
}

async function compileOpponents(session: Session, robot: string): Promise<Map<string, Compiled>> {
  const compiled = new Map<string, Compiled>();
  for (const opponent of taskOf(session.bridge.world).opponents ?? [])
    if (opponent.robot !== robot)
      compiled.set(opponent.robot, await compileFor(session, opponent.robot, opponent));
  return compiled;
}

/** Refuses a fault in the teacher's programs, for which no pupil must lose marks. */
export async function checkOpponents(world: World): Promise<void> {
  await compileOpponents(openLockstep(world, 0), taskOf(world).robot);
}

/**
 * Starts the arena afresh, and sets this program and the task's opponents going. The session's steps do the rest,
 * in either kind of time. A real robot stays where it is, so send it home first.
 */
export async function startAttempt(
  session: Session,
  program: Source | Compiled,
  options: { readonly seed?: number; readonly robot?: string; readonly client?: Client } = {},
): Promise<Attempt> {
  const { bridge, programs, referee, homing } = session;
  const task = taskOf(bridge.world);
  const { seed, robot = task.robot, client } = options;
  const compiled = 'code' in program ? program : await compileFor(session, robot, program);
  const others = await compileOpponents(session, robot);

  if (session.attempt?.isUnderWay || referee.isUnderWay || homing.isUnderWay)
    throw new Refusal('An attempt, a match or a journey home is under way. Wait for its end.', 'conflict');
  bridge.robot(robot).checkMayStart();
  bridge.restart(seed);
  const own = programs.load(robot, compiled, client);
  const opponents = Array.from(others, ([name, code]) => programs.load(name, code));
  const attempt = (session.attempt = new Attempt(bridge, task, own, opponents));
  try {
    own.run(client);
    for (const opponent of opponents) opponent.run();
  } catch (error) {
    attempt.interrupt('A program could not be started.');
    throw error;
  }
  return attempt;
}

/** Plays one program on one seed of the world's task, as fast as it can. */
export async function playTask(world: World, program: Source | Compiled, seed: number): Promise<TaskState> {
  const session = openLockstep(world, seed);
  const attempt = await startAttempt(session, program);
  while (attempt.isUnderWay) {
    const waiting = session.step();
    if (waiting) await waiting;
  }
  return attempt.state;
}
