import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import { InputError } from '../../support/errors.js';
import { packagePath } from '../../support/files.js';
import { loadWorld } from '../../world/load.js';
import type { TaskDescription, World } from '../../world/world.js';
import { keepingNumbers, type PackedTask } from './packed-task.js';

const FREE_PLAY_SECONDS = 600;

export const taskIdOf = (path: string): string => basename(path).replace(/\.\w+$/, '');

/** A world without a task gets one without checks, for its first robot. No path of this computer goes with it. */
export async function packTask(id: string, world: World): Promise<PackedTask> {
  const { ground, robots } = world;
  const robot = robots[0]?.name;
  if (robot === undefined) throw new InputError(`${id}: this world has no robot to program. Add one.`);
  const task: TaskDescription = world.task ?? {
    title: id,
    text: '',
    seconds: FREE_PLAY_SECONDS,
    robot,
    checks: [],
  };
  const packed = {
    ...world,
    task,
    host: '',
    robots: robots.map((each) => ({ ...each, program: undefined })),
    ground: ground && { ...ground, data: (await promisify(deflate)(ground.data)).toString('base64') },
  };
  return { id, task, world: JSON.stringify(packed, keepingNumbers) };
}

/** The shipped tasks, in their order. */
export async function packCourse(): Promise<PackedTask[]> {
  const folder = packagePath('worlds/course');
  const tasks = [];
  for (const file of (await readdir(folder)).filter((name) => name.endsWith('.json')).sort()) {
    // The control loop gets a turn between worlds.
    await setImmediate();
    tasks.push(await packTask(taskIdOf(file), loadWorld(join(folder, file)).world));
  }
  return tasks;
}
