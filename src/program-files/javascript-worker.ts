import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import type { SensorReport } from '../bridge/state.js';
import type { Wheels } from '../geometry/wheels.js';
import type { Fault } from '../programs/language.js';
import { codeOf } from '../support/errors.js';
import { Random } from '../support/random.js';

// Runs one JavaScript file. Nothing that it keeps outlives its runs, since the thread does not.

export interface Setup {
  readonly path: string;
  /** Holds the id of the run that was called last, which can be read even while that hangs. */
  readonly called: Int32Array;
}

/** A run's first request loads it. */
export type Request = { readonly id: number } & (
  | { readonly robot: string; readonly seed: number }
  | { readonly time: number; readonly sensors: SensorReport }
);

/** A file that is unusable is no program at all, so it would fail in every trial. */
type ScriptFailure = Fault & { readonly isUnusable?: boolean };
export type Answer = Wheels | ScriptFailure | undefined;
type Callable = (...parameters: unknown[]) => unknown;

const { path, called } = workerData as Setup;

class Run {
  readonly #random: () => number;
  #controller: Callable | undefined;

  constructor(
    readonly id: number,
    readonly robot: string,
    readonly seed: number,
  ) {
    const stream = new Random(seed, 'Math.random', robot);
    this.#random = () => stream.uniform();
  }

  async load(): Promise<ScriptFailure | undefined> {
    this.#enter();
    let exported: Partial<Record<string, unknown>>;
    try {
      // Each robot gets a module of its own, so that two with the same program share no variable.
      const require = createRequire(path);
      Reflect.deleteProperty(require.cache, require.resolve(path));
      exported = (await import(`${pathToFileURL(path).href}?robot=${this.id}`)) as typeof exported;
    } catch (error) {
      const isUnusable = error instanceof SyntaxError || codeOf(error) === 'ERR_MODULE_NOT_FOUND';
      return { ...this.#failure(error), isUnusable };
    }
    const { createController, default: controller } = exported;
    try {
      const found = isCallable(createController) ? await createController(this.#random) : controller;
      if (isCallable(found)) return void (this.#controller = found);
    } catch (error) {
      return this.#failure(error);
    }
    const forms = 'a default function from sensors to [left, right], nor a createController() that gives one';
    return { reason: `it exports neither ${forms}`, isUnusable: true };
  }

  async control(sensors: SensorReport, time: number): Promise<Wheels | ScriptFailure> {
    this.#enter();
    const context = { time, robot: this.robot, seed: this.seed };
    try {
      let speeds = await this.#controller?.(sensors, context);
      // A default export that makes the controller.
      if (isCallable(speeds)) speeds = await (this.#controller = speeds)(sensors, context);
      const [left, right] = Array.isArray(speeds) && speeds.length === 2 ? (speeds as unknown[]) : [];
      if (Number.isFinite(left) && Number.isFinite(right))
        return { left: Number(left), right: Number(right) };
      return { reason: `it gave ${show(speeds)} instead of [left, right], two numbers in cm/s` };
    } catch (error) {
      return this.#failure(error);
    }
  }

  #enter(): void {
    Atomics.store(called, 0, this.id);
    Math.random = this.#random;
  }

  #failure(error: unknown): ScriptFailure {
    if (!(error instanceof Error)) return { reason: `it threw ${show(error)}` };
    const line = lineOf(error);
    const place = line ? ` in line ${line} of ${basename(path)}` : '';
    return {
      reason: `it failed${place} (${error.name}: ${error.message.slice(0, 300)})`,
      line: Number(line) || undefined,
    };
  }
}

/** Node tells where a module's syntax is wrong only on standard error. */
function lineOf(error: Error): string | undefined {
  const [, line] = /\?robot=\d+:(\d+)/.exec(error.stack ?? '') ?? [];
  if (line !== undefined || !(error instanceof SyntaxError)) return line;
  return /^.*:(\d+)$/m.exec(spawnSync(process.execPath, ['--check', path], { encoding: 'utf8' }).stderr)?.[1];
}

function isCallable(value: unknown): value is Callable {
  return typeof value === 'function';
}

function show(value: unknown): string {
  return inspect(value, { depth: 1, breakLength: Infinity, maxArrayLength: 4, maxStringLength: 80 }).slice(
    0,
    200,
  );
}

const runs = new Map<number, Run>();

function answer(request: Request): Promise<Answer> | undefined {
  if ('time' in request) return runs.get(request.id)?.control(request.sensors, request.time);
  const run = new Run(request.id, request.robot, request.seed);
  runs.set(run.id, run);
  return run.load();
}

/** One after another, so that the order of random numbers and of blame is sure. */
async function answerAll(requests: readonly Request[]): Promise<void> {
  const answers = [];
  for (const request of requests) answers.push(await answer(request));
  parentPort?.postMessage(answers);
}

parentPort?.on('message', (requests: Request[]) => void answerAll(requests));
