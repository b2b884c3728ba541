import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Refusal } from '../support/errors.js';
import { packagePath } from '../support/files.js';
import { Turns } from '../support/turns.js';
import type { Answer, Jobs } from './thread-jobs.js';

/** Milliseconds. A thread takes a moment to start, and its memory is not worth keeping through a lesson. */
const LONGEST_IDLE = 60_000;

/** Does, one after another, the jobs that would hold up the control loop. A job that is refused throws a `Refusal`. */
export class Thread {
  readonly #turns = new Turns();
  #worker: Worker | undefined;
  #retirement: NodeJS.Timeout | undefined;

  run<Name extends keyof Jobs>(name: Name, ...args: Parameters<Jobs[Name]>): Promise<ReturnType<Jobs[Name]>> {
    return this.#turns.take(async () => {
      clearTimeout(this.#retirement);
      const worker = (this.#worker ??= this.#start());
      worker.postMessage({ name, args });
      // The listener keeps the process alive, which an idle thread must not.
      const [answer] = (await once(worker, 'message')) as [Answer<ReturnType<Jobs[Name]>>];
      this.#retirement = setTimeout(this.#retire, LONGEST_IDLE).unref();
      if ('result' in answer) return answer.result;
      throw new Refusal(answer.message, answer.code, answer.details);
    });
  }

  #start(): Worker {
    const worker = new Worker(packagePath('dist/background/thread-jobs.js'), { execArgv: [] });
    worker.on('error', this.#retire).unref();
    return worker;
  }

  readonly #retire = (): void => {
    void this.#worker?.terminate();
    this.#worker = undefined;
  };
}
