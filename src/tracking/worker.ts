import { parentPort, workerData } from 'node:worker_threads';
import { systemClock } from '../support/clock.js';
import type { Order, PipelineSetup } from './messages.js';
import { Pipeline } from './pipeline.js';

// The entry of the camera's thread.

const { setup, timeOrigin } = workerData as { setup: PipelineSetup; timeOrigin: number };
const lead = (performance.timeOrigin - timeOrigin) / 1000;
const clock = { ...systemClock, now: () => systemClock.now() + lead };
const pipeline = new Pipeline(setup, clock, (news) => parentPort?.postMessage(news));
let drawing: NodeJS.Immediate | undefined;
parentPort?.on('message', (order: Order) => {
  if (order.type === 'scene') {
    // Of the scenes that have queued up only the newest is drawn, or a slow machine would fall ever further behind.
    clearImmediate(drawing);
    drawing = setImmediate(() => pipeline.obey(order));
    return;
  }
  pipeline.obey(order);
  if (order.type === 'close') parentPort?.close();
});
process.on('exit', () => pipeline.obey({ type: 'close' }));
