import { LONGEST_PROGRAM_FILE } from '../../aseba/compiler/program-file.js';
import { runsAseba } from '../../robots/registry.js';
import { InputError } from '../../support/errors.js';
import { readText, sizeOfFile, unreadable } from '../../support/files.js';
import { didYouMean, quote } from '../../support/text.js';
import type { World } from '../../world/world.js';
import type { StartProgram } from '../start-programs.js';
import type { Script } from './script-messages.js';
import { Breakdown, ScriptThread } from './script-thread.js';

export interface AsebaEntry extends Script {
  /** It is read once, so that saving the file during a series changes nothing. */
  readonly text: string;
}

/** Which program each robot plays. A robot without one stands still. */
export interface Entries {
  readonly aseba: readonly AsebaEntry[];
  readonly scripts: readonly Script[];
}

const isScript = (path: string): boolean => /\.[cm]?js$/i.test(path);

/**
 * A program that names no robot is for all the others that can run it, and several such go to one robot each, in
 * order. Where the options give none, the world's own counts.
 */
export function readEntries(world: World, given: readonly StartProgram[]): Entries {
  const paths = new Map<string, string>();
  const types = new Map(world.robots.map(({ name, type }) => [name, type]));
  const canRun = (robot: string, path: string): boolean => isScript(path) || runsAseba(types.get(robot));
  for (const { robot, path } of given) {
    if (robot === undefined) continue;
    if (!types.has(robot))
      throw new InputError(
        `--program ${path}: there is no robot ${quote(robot)}.${didYouMean(robot, types.keys())}`,
      );
    if (paths.has(robot)) throw new InputError(`${quote(robot)} is given two programs. Leave one out.`);
    paths.set(robot, path);
  }

  const unnamed = given.filter(({ robot }) => robot === undefined).map(({ path }) => path);
  const others = [...types.keys()].filter(
    (robot) => !paths.has(robot) && unnamed.some((path) => canRun(robot, path)),
  );
  if (unnamed.length > 0 && (unnamed.length === 1 ? others.length === 0 : others.length !== unnamed.length)) {
    const found = `${unnamed.join(', ')} must go to ${others.length} robots that are free and can run ${unnamed.length === 1 ? 'it' : 'them'}.`;
    throw new InputError(
      `${found} Say which is for which, as in --program ROBOT=FILE. Only Thymios run Aseba.`,
    );
  }
  others.forEach((robot, index) => paths.set(robot, unnamed[index % unnamed.length] ?? ''));

  const all = world.robots.flatMap(({ name, program }) => {
    const path = paths.get(name) ?? program;
    if (path === undefined) return [];
    if (canRun(name, path)) return { robot: name, path };
    throw new InputError(`${path}: ${quote(name)} is not a Thymio, so its program must be JavaScript.`);
  });
  if (all.length === 0) throw new InputError('No robot has a program. Give one with --program [ROBOT=]FILE.');
  return {
    aseba: all
      .filter(({ path }) => !isScript(path))
      .map((entry) => ({ ...entry, text: readText(entry.path, LONGEST_PROGRAM_FILE) })),
    scripts: all.filter(({ path }) => isScript(path)),
  };
}

/** Refuses a JavaScript file that could play no trial at all. */
export async function checkScripts(scripts: readonly Script[], seed: number): Promise<void> {
  if (scripts.length === 0) return;
  for (const { path } of scripts) {
    try {
      sizeOfFile(path);
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  const thread = new ScriptThread(scripts, seed);
  const answer = await thread.loaded;
  await thread.close();
  if (answer instanceof Breakdown) return;
  answer.forEach((part, index) => {
    if (part && 'reason' in part && part.isUnusable)
      throw new InputError(`${scripts[index]?.path}: ${part.reason}.`);
  });
}
