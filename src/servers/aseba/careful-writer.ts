import type { Socket } from 'node:net';

/** Turns of the event loop. A client that never stops talking gets its replies after this many. */
const LONGEST_WAIT = 4;

/**
 * A write to a client that has just hung up fails, and Node then throws away all that it had yet to read, such
 * as a last RUN or STOP. So this writes only after a turn of the event loop in which nothing more came.
 */
export function carefulWriter(socket: Socket): (bytes: Uint8Array) => void {
  let hasRead = false;
  socket.prependListener('data', () => (hasRead = true));
  const flushWhenQuiet = (turns: number): void => {
    if (hasRead && turns < LONGEST_WAIT) setImmediate(flushWhenQuiet, turns + 1);
    else socket.uncork();
    hasRead = false;
  };
  return (bytes) => {
    if (!socket.writable) return;
    if (socket.writableCorked === 0) {
      socket.cork();
      setImmediate(flushWhenQuiet, 0);
    }
    socket.write(bytes);
  };
}
