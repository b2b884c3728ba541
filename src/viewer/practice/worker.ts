import { messageOf } from '../../support/errors.js';
import { adoptPortableMath } from '../../support/portable-math.js';
import type { Simulation } from './simulation.js';

export interface Call {
  readonly method: keyof Simulation;
  readonly values: unknown[];
}

export type Answer = { readonly result: unknown } | { readonly error: string };

// As the threads of `grade` do, so that both give the same marks.
adoptPortableMath();
const loading = import('./simulation.js').then(({ Simulation }) => new Simulation());
let queue = Promise.resolve();

async function answer({ method, values }: Call): Promise<void> {
  try {
    const simulation = await loading;
    const result: unknown = await Reflect.apply(simulation[method].bind(simulation), undefined, values);
    postMessage({ result } satisfies Answer);
  } catch (error) {
    postMessage({ error: messageOf(error) } satisfies Answer);
  }
}

// One at a time, so that the answers keep the order of the calls.
onmessage = ({ data }: MessageEvent<Call>) => void (queue = queue.then(() => answer(data)));
