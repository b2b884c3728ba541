import { fasterWheel, sameWheels, type Wheels } from '../../../geometry/wheels.js';
import { decodeProximity, decodeWheels, difference, encodeWheels, type Report } from './readings.js';

/** Each is 256 minus the code of the text command's letter. */
export const OPCODES = {
  setSpeeds: 0xbc,
  speeds: 0xbb,
  setCounters: 0xb0,
  counters: 0xaf,
  proximity: 0xb2,
  ambient: 0xb1,
  ground: 0xb3,
  setLed: 0xb4,
  battery: 0x9e,
  camera: 0xb7,
} as const;
export const END_OF_BATCH = 0;
export const WHOLE_RING = 10;

/** Steps by which two readings of a counter in a row may differ. */
export const COUNTER_DRIFT = 5;
const AT = { counters: 0, proximity: 4, speeds: 20, countersAgain: 24, battery: 28 };

/** One cycle's batch. Every firmware knows all of it but the battery. */
export interface Poll {
  readonly speeds: Wheels;
  /** The robot has these speeds already, so they are only read back. */
  readonly keepsSpeeds?: boolean;
  /** Undefined leaves the ring of LEDs as it is. */
  readonly ring: boolean | undefined;
  readonly battery: boolean;
}

/** A batch that gets no reply. */
export function encodeSpeeds(speeds: Wheels): Uint8Array {
  return Uint8Array.of(OPCODES.setSpeeds, ...encodeWheels(speeds), END_OF_BATCH);
}

/** Replies have no header or checksum. So a poll reads the speeds back, and the counters twice. */
export function encodePoll({ speeds, keepsSpeeds, ring, battery }: Poll): Uint8Array {
  return Uint8Array.of(
    ...(keepsSpeeds ? [] : [OPCODES.setSpeeds, ...encodeWheels(speeds)]),
    ...(ring === undefined ? [] : [OPCODES.setLed, WHOLE_RING, Number(ring)]),
    OPCODES.counters,
    OPCODES.proximity,
    OPCODES.speeds,
    OPCODES.counters,
    ...(battery ? [OPCODES.battery] : []),
    END_OF_BATCH,
  );
}

export function replyLength({ battery }: Poll): number {
  return AT.battery + (battery ? 2 : 0);
}

/** Undefined unless these bytes are a sound reply to this poll. */
export function decodeReply(poll: Poll, reply: Buffer): Report | undefined {
  if (reply.length !== replyLength(poll)) return undefined;
  const counters = decodeWheels(reply, AT.countersAgain);
  const drift = fasterWheel(difference(counters, decodeWheels(reply, AT.counters)));
  const proximity = decodeProximity(reply, AT.proximity);
  if (!proximity || drift > COUNTER_DRIFT || !sameWheels(decodeWheels(reply, AT.speeds), poll.speeds)) {
    return undefined;
  }
  return { counters, proximity, battery: poll.battery ? reply.readUInt16LE(AT.battery) : undefined };
}
