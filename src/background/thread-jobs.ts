// What a `Thread` runs. Arguments and results are plain data, and no job remembers anything.
import { parentPort } from 'node:worker_threads';
import { CompileError } from '../aseba/compiler/error.js';
import { compileFile, type FileProgram } from '../aseba/compiler/program-file.js';
import { Failure, InputError, Refusal, type RefusalCode } from '../support/errors.js';
import * as documents from '../world/document.js';
import { prepare, type Prepared } from './prepared-world.js';

function compile(...args: Parameters<typeof compileFile>): FileProgram {
  try {
    return compileFile(...args);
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

function answer(name: keyof Jobs, args: unknown[]): Answer<unknown> {
  try {
    return { result: (JOBS[name] as (...args: unknown[]) => unknown)(...args) };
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

parentPort?.on('message', ({ name, args }: { name: keyof Jobs; args: unknown[] }) =>
  parentPort?.postMessage(answer(name, args)),
);
