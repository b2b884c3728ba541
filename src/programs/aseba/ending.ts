import type { CompiledProgram } from '../../aseba/compiler/compile.js';
import type { Message } from '../../aseba/messages.js';
import { toInt16 } from '../../support/numbers.js';

/** Why a program no longer runs. */
export interface Ending {
  /** Someone stopped it, it had an error, or its robot was taken from it. */
  readonly kind: 'stopped' | 'failed' | 'ended';
  /** Completes "The program has ended: ...". */
  readonly reason: string;
  /** Where it failed. The line counts from 1, and is known if the program was loaded with its source. */
  readonly pc?: number;
  readonly line?: number;
}

export const STOPPED: Ending = { kind: 'stopped', reason: 'it was stopped' };

/** The failure that a message of the VM reports, if it reports one. */
export function failureIn(message: Message, program: CompiledProgram | undefined): Ending | undefined {
  const fault = faultIn(message);
  if (fault === undefined || !('pc' in message)) return undefined;
  const { pc } = message;
  const line = program?.lines[pc];
  return line
    ? { kind: 'failed', reason: `it failed in line ${line} (${fault})`, pc, line }
    : { kind: 'failed', reason: `it failed (${fault})`, pc };
}

function faultIn(message: Message): string | undefined {
  if (message.type === 'divisionByZero') return 'division by zero';
  if (message.type === 'nodeError') return message.text;
  if (message.type !== 'arrayOutOfBounds') return undefined;
  const [size = 0, index = 0] = message.details;
  return `index ${toInt16(index)} in an array of ${size}`;
}
