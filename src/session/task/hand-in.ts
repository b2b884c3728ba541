// The one file that a pupil saves and hands in: her program, with the task that she wrote it for.
import * as z from 'zod/mini';
import { JAVASCRIPT_ENDING, LONGEST_PROGRAM_FILE } from '../../programs/compile.js';
import { InputError } from '../../support/errors.js';
import type { ProgramText, TaskDescription } from '../../world/world.js';

export const HAND_IN_ENDING = '.robobridge';
const FORMAT = 'robobridge-hand-in';
const VERSION = 1;

const TEXT = z.union([z.string(), z.record(z.string(), z.string())]);
const HEADER = z.object({ format: z.literal(FORMAT), version: z.int() });
const HAND_IN = z.object({
  pupil: z.optional(z.string().check(z.maxLength(200))),
  /** Only to tell which task is meant. Marks never go by it, since its author can change it. */
  task: z.object({ title: TEXT, text: TEXT }),
  program: z.object({
    file: z.string().check(z.minLength(1), z.maxLength(255)),
    text: z.string().check(z.maxLength(LONGEST_PROGRAM_FILE)),
  }),
});

export interface HandIn {
  readonly pupil?: string | undefined;
  readonly task: Pick<TaskDescription, 'title' | 'text'>;
  readonly program: ProgramText;
}

export const isHandIn = (fileName: string): boolean => fileName.toLowerCase().endsWith(HAND_IN_ENDING);

export function handInText(handIn: HandIn): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, ...HAND_IN.parse(handIn) }, null, 2)}\n`;
}

/** `fileName` is for the message of the `InputError`. */
export function parseHandIn(text: string, fileName: string): HandIn {
  const refuse = (reason = 'This is no whole hand-in file. Save it from the page again.'): never => {
    throw new InputError(`${fileName}: ${reason}`);
  };
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    refuse();
  }
  const { version } = HEADER.safeParse(json).data ?? refuse();
  if (version !== VERSION)
    refuse(`This hand-in has version ${version}, and this robobridge knows ${VERSION}. Upgrade it.`);
  const handIn = HAND_IN.safeParse(json).data ?? refuse();
  if (JAVASCRIPT_ENDING.test(handIn.program.file))
    refuse('A hand-in cannot hold JavaScript, which has no sandbox.');
  // A program's language is told by its name, and for a hand-in that would open a file of the pupil's choice.
  if (isHandIn(handIn.program.file)) refuse('A hand-in cannot hold another hand-in.');
  return handIn;
}
