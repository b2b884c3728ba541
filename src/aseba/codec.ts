import { PayloadReader } from './fields.js';
import { layoutOfCode, LAYOUTS, MAX_PAYLOAD_BYTES } from './layouts.js';
import { HOST_ID, type Message, type MessageBody } from './messages.js';

/** Payload length, source and type: a word each. */
const HEADER_BYTES = 6;
const NOTHING = Buffer.alloc(0);

/** A message without a source is signed as a host's. */
export function encode(message: MessageBody & { source?: number }): Buffer {
  const { code, fields } = LAYOUTS[message.type];
  const values: Record<string, unknown> = message;
  const bytes = [0, 0, 0, 0, 0, 0];
  for (const [name, field] of fields) field.write(values[name], bytes);
  const length = bytes.length - HEADER_BYTES;
  if (length > MAX_PAYLOAD_BYTES)
    throw new RangeError(`${message.type} has ${length} bytes of payload; ${MAX_PAYLOAD_BYTES} fit.`);
  const frame = Buffer.from(bytes);
  frame.writeUInt16LE(length, 0);
  frame.writeUInt16LE(message.source ?? HOST_ID, 2);
  frame.writeUInt16LE('id' in message ? message.id : code, 4);
  return frame;
}

/** A run of bytes that were skipped, and what was wrong with the first of them. */
export interface Malformed {
  readonly type: 'malformed';
  readonly reason: string;
  skipped: number;
}

export interface Header {
  readonly type: Message['type'];
  readonly source: number;
  /** Of the payload, in bytes. */
  readonly length: number;
}

/**
 * Turns a byte stream into messages. The protocol has no sync marker, so after malformed input it tries
 * again one byte later. It never holds more than one incomplete frame.
 */
export class Decoder {
  #pending: Buffer = NOTHING;

  /** Much garbage looks like a user event. `isExpected` can rule out more headers than the protocol does. */
  constructor(readonly isExpected: (header: Header) => boolean = () => true) {}

  /** How much of an incomplete frame is waiting for its rest. */
  get pendingBytes(): number {
    return this.#pending.length;
  }

  push(chunk: Uint8Array): (Message | Malformed)[] {
    const bytes = Buffer.concat([this.#pending, chunk]);
    const decoded: (Message | Malformed)[] = [];
    let offset = 0;
    while (bytes.length - offset >= HEADER_BYTES) {
      const frame = this.#decodeAt(bytes, offset);
      if (frame === undefined) break;
      if (typeof frame === 'string') {
        const last = decoded.at(-1);
        if (last?.type === 'malformed') last.skipped++;
        else decoded.push({ type: 'malformed', reason: frame, skipped: 1 });
        offset++;
      } else {
        decoded.push(frame);
        offset += HEADER_BYTES + bytes.readUInt16LE(offset);
      }
    }
    this.#pending = offset === bytes.length ? NOTHING : Buffer.from(bytes.subarray(offset));
    return decoded;
  }

  /** Forgets an incomplete frame whose rest is overdue. */
  dropPending(): void {
    this.#pending = NOTHING;
  }

  /** The message, or why there can be none here, or nothing while its end has yet to come. */
  #decodeAt(bytes: Buffer, offset: number): Message | string | undefined {
    const length = bytes.readUInt16LE(offset);
    const source = bytes.readUInt16LE(offset + 2);
    const code = bytes.readUInt16LE(offset + 4);
    const layout = layoutOfCode(code);
    if (!layout) return `0x${code.toString(16)} is not an Aseba message type`;
    const { type, fields, least, most } = layout;
    if (length < least || length > most || (type === 'userEvent' && length % 2 === 1))
      return `${type} cannot have ${length} bytes of payload`;
    if (!this.isExpected({ type, source, length })) return `${type} from node ${source} is not expected`;

    const start = offset + HEADER_BYTES;
    if (start + length > bytes.length) return undefined;
    const reader = new PayloadReader(bytes.subarray(start, start + length));
    const message: Record<string, unknown> = { type, source };
    if (type === 'userEvent' || type === 'bootloader') message.id = code;
    for (const [name, field] of fields) message[name] = field.read(reader);
    return reader.remaining === 0
      ? (message as Message)
      : `the fields of ${type} do not fill ${length} bytes`;
  }
}
