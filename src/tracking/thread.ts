import { Worker } from 'node:worker_threads';
import { systemClock, within } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { News, Order, PipelinePort, PipelineSetup } from './messages.js';

// In seconds.
const RESTART_AFTER = 2;
const CLOSES_WITHIN = 1;
/** In megabytes. It makes little garbage, and a larger nursery would only fill with pictures' dead buffers. */
const NURSERY = 4;

/** Runs a pipeline in a worker thread, so that no frame holds up a command. Its times are the system clock's. */
export function openThread(setup: PipelineSetup, hear: (news: News) => void): PipelinePort {
  let cancelRestart: (() => void) | undefined;
  let worker = start();

  function start(): Worker {
    return new Worker(new URL('worker.js', import.meta.url), {
      workerData: { setup, timeOrigin: performance.timeOrigin },
      resourceLimits: { maxYoungGenerationSizeMb: NURSERY },
    })
      .on('message', hear)
      .on('error', (error) => {
        const message = `Tracking failed, and starts again: ${messageOf(error)}`;
        hear({ type: 'lost', problem: { code: 'offline', marker: null, message } });
        cancelRestart = systemClock.after(RESTART_AFTER, () => (worker = start()));
      });
  }

  return {
    send(order: Order) {
      if (order.type === 'plan') setup = { ...setup, plan: order.plan };
      worker.postMessage(order);
    },
    async close() {
      cancelRestart?.();
      // It must end its ffmpeg first, which terminating it would leave running.
      worker.postMessage({ type: 'close' } satisfies Order);
      await within(systemClock, CLOSES_WITHIN, new Promise((resolve) => worker.once('exit', resolve)));
      cancelRestart?.();
      await worker.terminate();
    },
  };
}
