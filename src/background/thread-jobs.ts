// What a `Thread` runs. Arguments and results are plain data, and no job remembers anything.
import { parentPort } from 'node:worker_threads';
import { languageOf, loadLanguage } from '../programs/compile.js';
import { CompileError, type Machine, type Source } from '../programs/language.js';
import { Failure, InputError, Refusal, type RefusalCode } from '../support/errors.js';
import * as documents from '../world/document.js';
import { prepare, type Prepared } from './prepared-world.js';

async function compile(source: Source, machine: Machine | undefined): Promise<object> {
  const { compiler } = await loadLanguage(languageOf(source));
  try {
    return compiler.compile(source, machine);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const details =
      error instanceof CompileError ? { reason: error.reason, ...error.position } : { reason: error.message };
    throw new Refusal(error.message, 'invalid', details);
  }
}

const prepared =
  <Args extends unknown[]>(revise: (...args: Args) => documents.Revision) =>
  (seed: number, ...args: Args): Prepared =>
    prepare(revise(...args), seed);

const JOBS = {
  compile,
  edit: prepared(documents.edit),
  reload: prepared(documents.reload),
  revert: prepared(documents.revert),
  restore: prepared(documents.restore),
  rebuild: prepared(documents.rebuild),
  keep: documents.keep,
  save: documents.save,
  addGround: documents.addGround,
  fileText: documents.fileText,
};

export type Jobs = typeof JOBS;
export type Answer<Result> = { result: Result } | { message: string; code: RefusalCode; details: object };

async function answer(name: keyof Jobs, args: unknown[]): Promise<Answer<unknown>> {
  try {
    return { result: await (JOBS[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { message, code } = error;
    return {
      message,
      code: code === 'failed' ? 'forbidden' : code,
      details: error instanceof Refusal ? error.details : {},
    };
  }
}

parentPort?.on(
  'message',
  ({ name, args }: { name: keyof Jobs; args: unknown[] }) =>
    void answer(name, args).then((reply) => parentPort?.postMessage(reply)),
);
