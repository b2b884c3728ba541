import type { Wheels } from '../../../geometry/wheels.js';
import { toInt16 } from '../../../support/numbers.js';
import type { EpuckModel } from './readings.js';

export const REPLY_END = '\r\n';
export const UNKNOWN_COMMAND = 'z,Command not found';
/** Part of what the robot prints once, when it starts. */
export const GREETING = 'WELCOME to the SerCom protocol';

/** After a second line ending, the robot would take the next batch for text. */
export function encodeCommand(command: string): Uint8Array {
  return Buffer.from(`${command}\r`, 'latin1');
}

/**
 * Stops the wheels whatever state the parser is in, and is answered with "d". The zeros complete any
 * arguments and end a batch; the first line ending ends a line of text.
 */
export const RESYNCHRONISE = encodeCommand(`${'\0'.repeat(40)}\rD,0,0`);

export interface Firmware {
  readonly model: EpuckModel;
  readonly version: string;
  /** The older BTcom firmware would take the battery request for a command to its body LED. */
  readonly byGctronic: boolean;
}

/** Reads the reply to V. */
export function parseVersion(line: string): Firmware | undefined {
  const [, version, rest = ''] = /^v,(?:Version )?([!-~]{1,20})([ -~]*)$/.exec(line) ?? [];
  if (version === undefined) return undefined;
  const byGctronic = rest.includes('GCtronic');
  // BTcom calls itself 2.0.0, and runs on an e-puck 1.
  return { model: byGctronic && !version.startsWith('1.') ? 2 : 1, version, byGctronic };
}

/** Reads the reply to Q, cut to the 16 bits that a batch gives. */
export function parseCounters(line: string): Wheels | undefined {
  const match = /^q,(-?\d{1,10}),(-?\d{1,10})$/.exec(line);
  return match ? { left: toInt16(Number(match[1])), right: toInt16(Number(match[2])) } : undefined;
}
