import { isScript, LONGEST_PROGRAM_FILE } from '../aseba/compiler/program-file.js';
import { InputError } from '../support/errors.js';
import { readText, sizeOfFile, unreadable } from '../support/files.js';
import type { World } from '../world/world.js';
import {
  assignPrograms,
  checkAssignment,
  checkCanRun,
  type StartProgram,
} from '../program-files/assignment.js';
import type { Script } from './script-messages.js';
import { ScriptThread } from '../program-files/javascript.js';
import { robotsByFile } from './scripts.js';

export interface AsebaEntry extends Script {
  /** It is read once, so that saving the file during a series changes nothing. */
  readonly text: string;
}

/** Which program each robot plays. A robot without one stands still. */
export interface Entries {
  readonly aseba: readonly AsebaEntry[];
  readonly scripts: readonly Script[];
}

export function readEntries(world: World, given: readonly StartProgram[]): Entries {
  checkAssignment(world, given);
  const paths = assignPrograms(world, given);
  const all = world.robots.flatMap((robot) => {
    const path = paths.get(robot.name);
    if (path === undefined) return [];
    checkCanRun(robot, path);
    return { robot: robot.name, path };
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
  for (const [path, robots] of robotsByFile(scripts)) {
    try {
      sizeOfFile(path);
    } catch (error) {
      throw unreadable(path, error);
    }
    const thread = new ScriptThread(path, robots.slice(0, 1), seed);
    const [part] = await thread.loaded;
    await thread.close();
    if (part && 'reason' in part && part.isUnusable) throw new InputError(`${path}: ${part.reason}.`);
  }
}
