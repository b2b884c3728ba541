export type Cancel = () => void;

/** Monotonic time in seconds. Everything that waits takes one, so that tests never sleep. */
export interface Clock {
  now(): number;
  after(seconds: number, action: () => void): Cancel;
}

export const systemClock: Clock = {
  now: () => performance.now() / 1000,
  after(seconds, action) {
    // A browser has no setImmediate, and there nothing waits on a port.
    if (seconds <= 0 && 'setImmediate' in globalThis) {
      const immediate = setImmediate(action);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(action, Math.ceil(seconds * 1000));
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, seconds: number): Promise<void> {
  return new Promise((resolve) => clock.after(seconds, resolve));
}

/** Settles as `work` does, or with `undefined` once `seconds` have passed. */
export function within<T>(clock: Clock, seconds: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(seconds, () => resolve(undefined));
    work.then(resolve, reject).finally(cancel);
  });
}
