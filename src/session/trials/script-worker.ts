import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import type { SensorReport } from '../../bridge/state.js';
import type { Wheels } from '../../geometry/wheels.js';
import { codeOf } from '../../support/errors.js';
import { Random } from '../../support/random.js';
import type { Script, ScriptFailure, ScriptRequest, ScriptSetup } from './script-messages.js';

// Runs the JavaScript programs of one trial. Nothing that they keep outlives it, since the thread does not.

type Callable = (...parameters: unknown[]) => unknown;

const { seed, scripts, called } = workerData as ScriptSetup;

class Program {
  readonly #random: () => number;
  #controller: Callable | undefined;

  constructor(
    readonly script: Script,
    readonly index: number,
  ) {
    const stream = new Random(seed, 'Math.random', script.robot);
    this.#random = () => stream.uniform();
  }

  async load(): Promise<ScriptFailure | undefined> {
    this.#enter();
    let exported: Partial<Record<string, unknown>>;
    try {
      // Each robot gets a module of its own, so that two with the same program share no variable.
      exported = (await import(
        `${pathToFileURL(this.script.path).href}?robot=${this.index}`
      )) as typeof exported;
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
    const context = { time, robot: this.script.robot, seed };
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
    Atomics.store(called, 0, this.index);
    Math.random = this.#random;
  }

  #failure(error: unknown): ScriptFailure {
    if (!(error instanceof Error)) return { reason: `it threw ${show(error)}` };
    const [, line] = /\?robot=\d+:(\d+)/.exec(error.stack ?? '') ?? [];
    const place = line ? ` in line ${line} of ${basename(this.script.path)}` : '';
    return { reason: `it failed${place} (${error.name}: ${error.message.slice(0, 300)})` };
  }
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

/** One after another, so that the order of random numbers and of blame is sure. */
async function answerFor(
  work: (program: Program) => Promise<Wheels | ScriptFailure | undefined> | undefined,
): Promise<void> {
  const answer = [];
  for (const program of programs) answer.push(await work(program));
  parentPort?.postMessage(answer);
}

const programs = scripts.map((script, index) => new Program(script, index));
parentPort?.on('message', ({ time, readings }: ScriptRequest) => {
  void answerFor((program) => {
    const sensors = readings[program.index];
    return sensors && program.control(sensors, time);
  });
});
await answerFor((program) => program.load());
