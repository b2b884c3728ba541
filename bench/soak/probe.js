// Loaded into the daemon under test. On SIGUSR2 it collects garbage and prints what is still alive.
import { EventEmitter } from 'node:events';

const seen = new WeakSet();
let emitters = [];

for (const method of ['on', 'addListener', 'prependListener']) {
  const add = EventEmitter.prototype[method];
  EventEmitter.prototype[method] = function (...args) {
    if (!seen.has(this)) emitters.push(new WeakRef(this));
    seen.add(this);
    return add.apply(this, args);
  };
}

process.on('SIGUSR2', () => {
  globalThis.gc();
  emitters = emitters.filter((emitter) => emitter.deref());
  const listeners = emitters
    .map((emitter) => emitter.deref())
    .flatMap((emitter) => emitter.eventNames().map((name) => emitter.listenerCount(name)))
    .reduce((sum, count) => sum + count, 0);
  const { rss, heapUsed, external } = process.memoryUsage();
  console.error(
    `probe ${JSON.stringify({ resident: rss / 2 ** 20, heap: (heapUsed + external) / 2 ** 20, listeners })}`,
  );
});
