import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandModule } from 'yargs';
import { z } from 'zod';
import type { PackedTask, TaskList } from '../../servers/web/packed-task.js';
import { packCourse, packTask, taskIdOf } from '../../servers/web/practice.js';
import { checkOpponents } from '../../session/task/play.js';
import { Failure, InputError, messageOf } from '../../support/errors.js';
import { firstFile, packagePath, writeAtomically } from '../../support/files.js';
import { printable, quote } from '../../support/text.js';
import { loadWorld } from '../../world/load.js';
import { printWarnings } from '../console/streams.js';

/** It has a checksum of each file that was written, so that the next run replaces only those. */
const RECORD = 'practice/written.json';
const RECORD_SCHEMA = z.object({
  version: z.literal(1),
  files: z.record(z.string().regex(/^(practice\/)?\w[\w.-]*$/), z.string()),
});

type Files = Map<string, string | Buffer>;

const checksum = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');

export const siteCommand: CommandModule<object, { output: string; world: string[] | undefined }> = {
  command: 'site',
  describe: 'Write the practice page as static files, for homework',
  builder: (parser) =>
    parser
      .option('output', {
        describe: 'The folder to write',
        type: 'string',
        demandOption: true,
        requiresArg: true,
      })
      .option('world', {
        describe: 'A world with a task. Repeat it for several. Without it, the shipped course',
        type: 'string',
        array: true,
        requiresArg: true,
      }),
  async handler({ output, world }) {
    if (typeof output !== 'string' || !output) throw new InputError('--output needs the name of one folder.');
    const tasks = world ? await packWorlds(world) : await packCourse();
    writeSite(output, filesOf(tasks));
    const count = tasks.length === 1 ? '1 task' : `${tasks.length} tasks`;
    console.log(
      printable(`Wrote ${count} to ${output}. Put that folder on a web host, and give pupils its address.`),
    );
  },
};

async function packWorlds(paths: readonly string[]): Promise<PackedTask[]> {
  const tasks: PackedTask[] = [];
  for (const path of paths) {
    const id = taskIdOf(path);
    if (tasks.some((task) => task.id === id))
      throw new InputError(`Two worlds are called ${quote(id)}, and would share their drafts. Rename one.`);
    const { world, warnings } = loadWorld(path);
    printWarnings([
      ...warnings,
      ...(world.task ? [] : [printable(`${path} has no task, so nothing is marked.`)]),
    ]);
    if (world.task) await checkOpponents(world);
    tasks.push(await packTask(id, world));
  }
  return tasks;
}

/** In the order of writing: a page must not name files that are not there yet. */
function filesOf(tasks: readonly PackedTask[]): Files {
  const built = (name: string): Buffer => readFileSync(packagePath(`dist/practice/${name}`));
  const assets = readdirSync(packagePath('dist/practice')).filter((name) => !/^(index|offline)\./.test(name));
  const files: Files = new Map(assets.map((name) => [`practice/${name}`, built(name)]));
  files.set('practice/tasks.json', JSON.stringify({ isSite: true, tasks } satisfies TaskList));
  // Many hosts redirect index.html, so it is cached as the folder.
  const cached = ['./', ...files.keys()];
  files.set('index.html', built('index.html'));
  const site = { version: checksum([...files.values()].map(checksum).join()), files: cached };
  return files.set(
    'practice-offline.js',
    `const SITE = ${JSON.stringify(site)};\n${built('offline.js').toString()}`,
  );
}

function writeSite(folder: string, files: Files): void {
  const checksumAt = (name: string): string | undefined =>
    firstFile([join(folder, name)]) && checksum(readFileSync(join(folder, name)));
  const refuse = (name: string): never => {
    const found = `${join(folder, name)} exists, and is not as "robobridge site" wrote it`;
    throw new InputError(`${found}. Nothing was written. Move it away, or choose another folder.`);
  };
  const before = existsSync(join(folder, RECORD)) ? (readRecord(join(folder, RECORD)) ?? refuse(RECORD)) : {};
  const after = Object.fromEntries(Array.from(files, ([name, content]) => [name, checksum(content)]));
  for (const name of files.keys()) {
    const found = checksumAt(name);
    if (existsSync(join(folder, name)) && (!found || (found !== before[name] && found !== after[name])))
      refuse(name);
  }

  try {
    mkdirSync(join(folder, 'practice'), { recursive: true });
  } catch (error) {
    throw new Failure(`${folder}: cannot be made (${messageOf(error)}). Choose another folder.`);
  }
  for (const [name, content] of files)
    if (checksumAt(name) !== after[name]) writeAtomically(join(folder, name), content);
  for (const [name, written] of Object.entries(before))
    if (!files.has(name) && checksumAt(name) === written) rmSync(join(folder, name));
  writeAtomically(join(folder, RECORD), `${JSON.stringify({ version: 1, files: after }, null, 2)}\n`);
}

function readRecord(path: string): Record<string, string> | undefined {
  try {
    return RECORD_SCHEMA.parse(JSON.parse(readFileSync(path, 'utf8'))).files;
  } catch {
    return undefined;
  }
}
