import { Worker } from 'node:worker_threads';
import { systemClock, within } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { ScriptAnswer, ScriptRequest, ScriptSetup } from '../trials/script-messages.js';

/** Seconds of real time, counted in short waits, so that a suspended process blames no program as it wakes. */
const PATIENCE = { wait: 0.5, forAnswer: 3, forLoading: 10, forThread: 60 };
/** Megabytes, so that a program that hoards ends its own thread and not the process. */
const MOST_MEMORY = 1024;
const NONE_YET = -1;

/** A thread for one file in one trial, in which it cannot hold up the loop that drives the robots. */
export class ScriptThread {
  readonly loaded: Promise<ScriptAnswer>;
  readonly #worker: Worker;
  readonly #called = new Int32Array(new SharedArrayBuffer(4)).fill(NONE_YET);
  /** Once the thread is lost, this is the answer to all. */
  #breakdown: ScriptAnswer | undefined;
  #deliver: (answer: ScriptAnswer) => void = () => undefined;

  constructor(
    path: string,
    private readonly robots: readonly string[],
    seed: number,
  ) {
    this.#worker = new Worker(new URL('javascript-worker.js', import.meta.url), {
      workerData: { seed, path, robots, called: this.#called } satisfies ScriptSetup,
      // Node would say in every trial that a package.json near the file names no "type".
      execArgv: ['--disable-warning=MODULE_TYPELESS_PACKAGE_JSON'],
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
  ask(request: ScriptRequest, onDelay: () => void): Promise<ScriptAnswer> {
    this.#worker.postMessage(request);
    return this.#answer(PATIENCE.forAnswer, onDelay);
  }

  /** A thread that is stuck in a system call cannot be ended, and is not waited for. */
  async close(): Promise<void> {
    await within(systemClock, PATIENCE.wait, this.#worker.terminate());
  }

  async #answer(seconds: number, onDelay?: () => void): Promise<ScriptAnswer> {
    if (this.#breakdown) return this.#breakdown;
    const coming = new Promise<ScriptAnswer>((resolve) => (this.#deliver = resolve));
    const limit = (): number => (Atomics.load(this.#called, 0) === NONE_YET ? PATIENCE.forThread : seconds);
    for (let waited = 0; waited < limit(); waited += PATIENCE.wait) {
      const answer = await within(systemClock, PATIENCE.wait, coming);
      if (answer) return answer;
      onDelay?.();
    }
    return this.#break(`it hung, and gave no answer for ${seconds} s`);
  }

  #break(reason: string): ScriptAnswer {
    const culprit = this.robots[Math.max(0, Atomics.load(this.#called, 0))];
    this.#breakdown ??= this.robots.map((robot) => ({
      reason: robot === culprit ? reason : `while it drove ${culprit}, ${reason}`,
    }));
    this.#deliver(this.#breakdown);
    // The trial goes on, and a loop without end would keep a core from it.
    void this.#worker.terminate();
    return this.#breakdown;
  }
}
