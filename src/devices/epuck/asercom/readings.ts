import type { Wheels } from '../../../geometry/wheels.js';
import { toInt16 } from '../../../support/numbers.js';

export const PROXIMITY_SENSORS = 8;
export const PROXIMITY_BYTES = 2 * PROXIMITY_SENSORS;
/** The converter has 12 bits. */
const HIGHEST_READING = 4095;

export type EpuckModel = 1 | 2;

/** What an e-puck reports in one go, in firmware units. */
export interface Report {
  /** The low 16 bits of each wheel's step counter. */
  readonly counters: Wheels;
  readonly proximity: readonly number[];
  readonly battery: number | undefined;
}

/** Little-endian words of 16 bits, signed or not. */
export function encodeWords(values: readonly number[]): number[] {
  return values.flatMap((value) => [value & 0xff, (value >> 8) & 0xff]);
}

export function encodeWheels({ left, right }: Wheels): number[] {
  return encodeWords([left, right]);
}

export function decodeWheels(bytes: Buffer, offset: number): Wheels {
  return { left: bytes.readInt16LE(offset), right: bytes.readInt16LE(offset + 2) };
}

/** The steps between two readings of the counters, across a wrap too. */
export function difference(now: Wheels, before: Wheels): Wheels {
  return { left: toInt16(now.left - before.left), right: toInt16(now.right - before.right) };
}

/** Undefined if no sensor could have read this. */
export function decodeProximity(bytes: Buffer, offset: number): number[] | undefined {
  const values = Array.from({ length: PROXIMITY_SENSORS }, (_, index) =>
    bytes.readInt16LE(offset + 2 * index),
  );
  if (values.some((value) => Math.abs(value) > HIGHEST_READING)) return undefined;
  // A firmware that subtracts the zero point without a floor goes a little below 0.
  return values.map((value) => Math.max(0, value));
}

/** Undefined for an e-puck 1 before revision 1.3, which tells only good (1) from low (0). */
export function batteryVolts(model: EpuckModel, reading: number | undefined): number | undefined {
  if (reading === undefined || reading <= 1 || reading > HIGHEST_READING) return undefined;
  return model === 2 ? reading / 819.2 : 3.4 + ((reading - 2070) * (4.2 - 3.4)) / (2560 - 2070);
}
