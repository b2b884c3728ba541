import { z } from 'zod';
import { type Compiled, languageOf, loadLanguage } from '../../../programs/compile.js';
import type { Machine, Source } from '../../../programs/language.js';
import type { Programs } from '../../../programs/programs.js';
import { Thread } from '../../../background/thread.js';
import { messageOf, Refusal } from '../../../support/errors.js';
import { MEGABYTE } from '../../../support/files.js';
import { quote } from '../../../support/text.js';
import type { ServerContext } from '../../context.js';
import { json } from '../replies.js';
import type { Route } from '../router.js';
import { change, get, needs, robotChange } from './route.js';

/** A program's file, as a JSON string. */
const LARGEST_BODY = 2 * MEGABYTE;

const group = z.string().nullish();
const FILE = z.strictObject({
  text: z.string(),
  language: z.string().optional(),
  node: z.string().optional(),
});
const ON_BEHALF = z.strictObject({ group }).optional();

/** Compiles, loads, stops and shows programs. The reply to a start has an `ending` if the program ended at once. */
export function programRoutes({ session: { programs } }: ServerContext): Route[] {
  /** What a loader has called its program, so as to know it again. */
  const tags = new WeakMap<object, string | undefined>();
  const thread = new Thread();
  const compile = (source: Source, robotName: string | undefined): Promise<Compiled> =>
    compileIn(thread, programs, source, robotName);

  return [
    needs(
      'compile',
      change(
        'POST',
        /^\/api\/compile$/,
        FILE.extend({ robot: z.string().optional() }),
        async ({ robot, ...source }) => sizesOf(await compile(source, robot)),
        LARGEST_BODY,
      ),
    ),
    needs(
      'drive',
      change(
        'POST',
        /^\/api\/robots\/([^/]+)\/program$/,
        FILE.extend({ group, tag: z.string().max(100).optional() }),
        async (body, name, _, authorize) => {
          const { robot } = programs.of(name);
          const { physical } = robot;
          const compiled = await compile(body, name);
          // A device may have come meanwhile, which moves the variables.
          if (programs.of(name).robot !== robot || robot.physical !== physical)
            throw new Refusal(`${quote(name)} has changed meanwhile. Send the program again.`, 'conflict');
          const client = authorize(body.group ?? undefined);
          const program = programs.load(name, compiled, client);
          tags.set(compiled.code, body.tag);
          program.run(client);
          return { ...sizesOf(compiled), ending: program.ending };
        },
        LARGEST_BODY,
      ),
    ),
    robotChange('drive', 'POST', 'program/run', ON_BEHALF, (body, name, _, authorize) => {
      const program = programs.of(name);
      program.run(authorize(body?.group ?? undefined));
      return { ending: program.ending };
    }),
    robotChange('stop', 'POST', 'program/stop', ON_BEHALF, (_, name) => programs.of(name).stop()),
    get(/^\/api\/robots\/([^/]+)\/variables$/, (name) => {
      const program = programs.of(name);
      const { state, ending = null, language, code } = program;
      const tag = (code && tags.get(code)) ?? null;
      return json({ ...program.inspect(), state, ending, tag, language: code ? language?.name : null });
    }),
  ];
}

export async function compileIn(
  thread: Thread,
  programs: Programs,
  source: Source,
  robotName: string | undefined,
): Promise<Compiled> {
  const entry = languageFor(source);
  const machine = robotName === undefined ? undefined : programs.machineFor(robotName, entry);
  // A machine's description comes with its natives' code, which no thread can be sent.
  const plain = machine && (JSON.parse(JSON.stringify(machine)) as Machine);
  const [language, code] = await Promise.all([loadLanguage(entry), thread.run('compile', source, plain)]);
  return { language, code };
}

function languageFor(source: Source): ReturnType<typeof languageOf> {
  try {
    return languageOf(source);
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}

function sizesOf({ language, code }: Compiled): object {
  return language.compiler.sizesOf?.(code) ?? {};
}
