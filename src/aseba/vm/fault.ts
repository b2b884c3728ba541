import type { Reply } from '../messages.js';

/** What halts a VM. The VM catches it, and tells its hosts where it was. */
export class Fault extends Error {
  constructor(readonly at: (pc: number) => Reply) {
    super();
  }
}

export function nodeError(text: string): Fault {
  return new Fault((pc) => ({ type: 'nodeError', pc, text }));
}

export function divisionByZero(): Fault {
  return new Fault((pc) => ({ type: 'divisionByZero', pc }));
}

export function outOfBounds(size: number, index: number): Fault {
  return new Fault((pc) => ({ type: 'arrayOutOfBounds', pc, details: [size, index & 0xffff] }));
}

/** A view of part of a memory, which must hold all of it. */
export function within<Memory extends Int16Array | Uint16Array>(
  memory: Memory,
  start: number,
  count: number,
): Memory {
  if (start + count > memory.length)
    throw nodeError(`${count} words at address ${start} do not fit in a memory of ${memory.length}`);
  return memory.subarray(start, start + count) as Memory;
}
