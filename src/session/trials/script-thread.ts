import { Worker } from 'node:worker_threads';
import { systemClock, within } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import type { Script, ScriptAnswer, ScriptRequest, ScriptSetup } from './script-messages.js';

/** Seconds of real time, counted in short waits, so that a suspended process blames no program as it wakes. */
const PATIENCE = { wait: 0.5, forAnswer: 3, forLoading: 10, forThread: 60 };
/** Megabytes, so that a program that hoards ends its own thread and not the process. */
const MOST_MEMORY = 1024;
const NONE_YET = -1;

/** The thread is lost, and with it all its programs. */
export class Breakdown {
  constructor(
    /** The index of the script that is to blame. */
    readonly culprit: number,
    readonly reason: string,
  ) {}
}

/** A thread for one trial's JavaScript programs, in which none can hold up the loop that drives the robots. */
export class ScriptThread {
  readonly loaded: Promise<ScriptAnswer | Breakdown>;
  readonly #worker: Worker;
  readonly #called = new Int32Array(new SharedArrayBuffer(4)).fill(NONE_YET);
  #breakdown: Breakdown | undefined;
  #deliver: (answer: ScriptAnswer | Breakdown) => void = () => undefined;

  constructor(scripts: readonly Script[], seed: number) {
    this.#worker = new Worker(new URL('script-worker.js', import.meta.url), {
      workerData: { seed, scripts, called: this.#called } satisfies ScriptSetup,
      resourceLimits: { maxOldGenerationSizeMb: MOST_MEMORY },
      stdout: true,
    })
      .on('message', (answer: ScriptAnswer) => this.#deliver(answer))
      .on('error', (error) => this.#break(`it failed (${messageOf(error)})`))
      .on('exit', () => this.#break('it called process.exit'));
    // Standard output is for the rows.
    this.#worker.stdout.on('data', (text: Buffer) => process.stderr.write(text));
    this.loaded = this.#answer(PATIENCE.forLoading);
  }

  /** `onDelay` is called while the answer is late. */
  ask(request: ScriptRequest, onDelay: () => void): Promise<ScriptAnswer | Breakdown> {
    this.#worker.postMessage(request);
    return this.#answer(PATIENCE.forAnswer, onDelay);
  }

  /** A thread that is stuck in a system call cannot be ended, and is not waited for. */
  async close(): Promise<void> {
    await within(systemClock, PATIENCE.wait, this.#worker.terminate());
  }

  async #answer(seconds: number, onDelay?: () => void): Promise<ScriptAnswer | Breakdown> {
    if (this.#breakdown) return this.#breakdown;
    const coming = new Promise<ScriptAnswer | Breakdown>((resolve) => (this.#deliver = resolve));
    const limit = (): number => (Atomics.load(this.#called, 0) === NONE_YET ? PATIENCE.forThread : seconds);
    for (let waited = 0; waited < limit(); waited += PATIENCE.wait) {
      const answer = await within(systemClock, PATIENCE.wait, coming);
      if (answer) return answer;
      onDelay?.();
    }
    return this.#break(`it hung, and gave no answer for ${seconds} s`);
  }

  #break(reason: string): Breakdown {
    this.#breakdown ??= new Breakdown(Math.max(0, Atomics.load(this.#called, 0)), reason);
    this.#deliver(this.#breakdown);
    return this.#breakdown;
  }
}
