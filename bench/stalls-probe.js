// Loaded into the daemon. Each message gets the longest hold of the event loop since the one before, in milliseconds.
import { readFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

/** Less the time in which the thread was ready, but other processes had the cores. */
const now = () =>
  performance.now() - Number(readFileSync('/proc/thread-self/schedstat', 'latin1').split(' ')[1]) / 1e6;

if (isMainThread) {
  let [last, longest] = [now(), 0];
  setInterval(() => {
    const time = now();
    [last, longest] = [time, Math.max(longest, time - last)];
  }, 1).unref();
  process.on('message', () => {
    process.send(longest);
    longest = 0;
  });
}
