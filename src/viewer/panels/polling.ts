import { useEffect } from 'preact/hooks';

/**
 * Calls `poll` at once, and again each time that it has ended and the pause has passed, until the component goes or
 * one of `inputs` changes. A poll that fails is only tried again, since the page says when the daemon has gone.
 */
export function usePolling(
  poll: (ended: AbortSignal) => Promise<void>,
  pauseMilliseconds: number,
  inputs: readonly unknown[],
): void {
  useEffect(() => {
    const ending = new AbortController();
    void (async () => {
      while (!ending.signal.aborted) {
        if (!document.hidden) await poll(ending.signal).catch(() => undefined);
        await new Promise((resolve) => setTimeout(resolve, pauseMilliseconds));
      }
    })();
    return () => ending.abort();
  }, inputs);
}
