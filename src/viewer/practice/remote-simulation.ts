import type { Simulation } from './simulation.js';
import type { Answer, Call } from './worker.js';

type Result<Method extends keyof Simulation> = Awaited<ReturnType<Simulation[Method]>>;

/** A `Simulation` in a worker of its own. */
export class RemoteSimulation {
  readonly #worker = new Worker('practice/worker.js', { type: 'module' });
  readonly #waiting: ((answer: Answer) => void)[] = [];
  #failure: Answer | undefined;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => this.#waiting.shift()?.(data);
    this.#worker.onerror = ({ message = 'practice/worker.js' }: Partial<ErrorEvent>) => {
      this.#failure = { error: message };
      for (const settle of this.#waiting.splice(0)) settle(this.#failure);
    };
  }

  call<Method extends keyof Simulation>(
    method: Method,
    ...values: Parameters<Simulation[Method]>
  ): Promise<Result<Method>> {
    return new Promise((resolve, reject) => {
      const settle = (answer: Answer): void =>
        'error' in answer ? reject(new Error(answer.error)) : resolve(answer.result as Result<Method>);
      if (this.#failure) return settle(this.#failure);
      this.#waiting.push(settle);
      this.#worker.postMessage({ method, values } satisfies Call);
    });
  }
}
