import { Worker } from 'node:worker_threads';
import { reportSensors } from '../bridge/sensor-report.js';
import { AT_REST } from '../geometry/wheels.js';
import type { Language } from '../programs/language.js';
import { systemClock, within } from '../support/clock.js';
import { InputError, messageOf } from '../support/errors.js';
import { packagePath } from '../support/files.js';
import { Turns } from '../support/turns.js';
import type { Answer, Request, Setup } from './javascript-worker.js';

/** Between two calls of a controller: 20 a second. */
const STEPS_PER_CALL = 5;
/** Seconds of real time, counted in short waits, so that a suspended process blames no program as it wakes. */
const PATIENCE = { wait: 0.5, forAnswer: 3, forLoading: 10, forThread: 60 };
/** Megabytes, so that a program that hoards ends its own thread and not the process. */
const MOST_MEMORY = 1024;
/** For one file. Each takes some 10 MB and 30 ms to start, so a swarm's further robots share them. */
const MOST_THREADS = 16;
const NONE_YET = 0;

const threads = new Set<ScriptThread>();
let lastId = NONE_YET;

/** Each run has a thread, where it holds up neither the control loop nor another robot. */
export const JAVASCRIPT_LANGUAGE: Language<{ readonly path: string }> = {
  compile: ({ file = '' }) => ({ path: file }),

  start({ path }, context) {
    const { robot, lease, seed } = context;
    const thread = threadFor(path);
    const id = ++lastId;
    thread.runs.set(id, { robot: robot.name, onDelay: () => robot.physical && lease.setSpeed(AT_REST) });
    const loaded = thread.ask({ id, robot: robot.name, seed });
    let asking: Promise<void> | undefined;
    let steps = 0;

    async function control(): Promise<void> {
      const request = { id, time: context.time(), sensors: reportSensors(robot) };
      const answer = (await loaded) ?? (await thread.ask(request));
      asking = undefined;
      if (answer && 'reason' in answer) context.end({ reason: answer.reason, line: answer.line });
      else if (answer) lease.setSpeed(answer);
    }

    return {
      loaded,
      // In real time, a call is left out while the last one has not been answered.
      step: () => (steps++ % STEPS_PER_CALL === 0 && !asking ? (asking = control()) : undefined),
      close: () => thread.leave(id, asking),
    };
  },
};

export async function checkScript(path: string): Promise<void> {
  const thread = new ScriptThread(path);
  const answer = await thread.ask({ id: ++lastId, robot: '', seed: 0 });
  thread.leave(lastId);
  if (answer && 'reason' in answer && answer.isUnusable) throw new InputError(`${path}: ${answer.reason}.`);
}

function threadFor(path: string): ScriptThread {
  const known = [...threads].filter((thread) => thread.path === path);
  if (known.length < MOST_THREADS) return new ScriptThread(path);
  return known.reduce((least, thread) => (thread.runs.size < least.runs.size ? thread : least));
}

class ScriptThread {
  readonly runs = new Map<number, { readonly robot: string; onDelay(): void }>();
  readonly #worker: Worker;
  readonly #called = new Int32Array(new SharedArrayBuffer(4));
  readonly #turns = new Turns();
  /** Those of one step go in one message. */
  readonly #requests: Request[] = [];
  #answers = Promise.resolve<readonly Answer[]>([]);
  #deliver: (answers: readonly Answer[]) => void = () => undefined;
  /** Once the thread is lost, this is the answer to all. */
  #breakdown: ((id: number) => Answer) | undefined;

  constructor(readonly path: string) {
    threads.add(this);
    this.#worker = new Worker(packagePath('dist/program-files/javascript-worker.js'), {
      workerData: { path, called: this.#called } satisfies Setup,
      // Node would say in every trial that a package.json near the file names no "type".
      execArgv: ['--disable-warning=MODULE_TYPELESS_PACKAGE_JSON'],
      resourceLimits: { maxOldGenerationSizeMb: MOST_MEMORY },
      stdout: true,
    })
      .on('message', (answers: Answer[]) => this.#deliver(answers))
      .on('error', (error) => this.#break(`it failed (${messageOf(error)})`))
      .on('exit', () => this.#break('it called process.exit'));
    // Standard output is for the rows.
    this.#worker.stdout.on('data', (text: Buffer) => process.stderr.write(text));
  }

  async ask(request: Request): Promise<Answer> {
    const place = this.#requests.push(request) - 1;
    if (place === 0) this.#answers = this.#turns.take(() => this.#exchange(this.#requests.splice(0)));
    return (await this.#answers)[place] ?? this.#breakdown?.(request.id);
  }

  /** The thread ends with its last run, so nothing of one trial reaches the next. */
  leave(id: number, asking?: Promise<void>): void {
    this.runs.delete(id);
    if (this.runs.size > 0) return;
    threads.delete(this);
    void Promise.resolve(asking).then(() => this.#break('it was stopped'));
  }

  async #exchange(requests: readonly Request[]): Promise<readonly Answer[]> {
    if (this.#breakdown) return [];
    const coming = new Promise<readonly Answer[]>((resolve) => (this.#deliver = resolve));
    this.#worker.postMessage(requests);
    const seconds = requests.some((request) => 'seed' in request) ? PATIENCE.forLoading : PATIENCE.forAnswer;
    const limit = (): number => (Atomics.load(this.#called, 0) === NONE_YET ? PATIENCE.forThread : seconds);
    for (let waited = 0; waited < limit(); waited += PATIENCE.wait) {
      const answers = await within(systemClock, PATIENCE.wait, coming);
      if (answers) return answers;
      for (const run of this.runs.values()) run.onDelay();
    }
    this.#break(`it hung, and gave no answer for ${seconds} s`);
    return [];
  }

  #break(reason: string): void {
    const culprit = Atomics.load(this.#called, 0);
    const robot = this.runs.get(culprit)?.robot;
    this.#breakdown ??= (id) => ({
      reason: robot && id !== culprit ? `while it drove ${robot}, ${reason}` : reason,
    });
    threads.delete(this);
    this.#deliver([]);
    // The others go on, and a loop without end would keep a core from them.
    void this.#worker.terminate();
  }
}
