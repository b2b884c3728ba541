import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { MCAP_MAGIC, McapStreamReader, Opcode, type TypedMcapRecord } from '@mcap/core';
import { MEGABYTE } from '../support/files.js';

// Finds MCAP records by offset. The library's readers need either the index, which a crash leaves
// unwritten, or every byte from the start.

export const MAGIC = Buffer.from(MCAP_MAGIC);

const RECORD_HEAD = 1 + 8;
/** Two times, a size, a checksum, the name of no compression, and the size again. */
const CHUNK_HEAD = RECORD_HEAD + 8 + 8 + 8 + 4 + 4 + 8;
const CHUNK_CHECKSUM = RECORD_HEAD + 8 + 8 + 8;
/** A channel, a sequence number and two times. */
const MESSAGE_HEAD = RECORD_HEAD + 2 + 4 + 8 + 8;
const MESSAGE_LOG_TIME = RECORD_HEAD + 2 + 4;
const LARGEST_RECORD = 128 * MEGABYTE;
const READ_AHEAD = MEGABYTE / 4;

export interface RawRecord {
  readonly opcode: Opcode;
  readonly offset: number;
  /** With its head. */
  readonly bytes: Buffer;
}

/** The records from this offset on, up to the first that the file does not hold in full. */
export async function* readRecords(file: FileHandle, start: number, size: number): AsyncGenerator<RawRecord> {
  let offset = start;
  let ahead = Buffer.alloc(0);
  while (true) {
    const length = ahead.length < RECORD_HEAD ? RECORD_HEAD : recordLength(ahead, 0);
    if (offset + length > size) return;
    if (length > LARGEST_RECORD) throw new Error(`a record claims ${length} bytes`);
    if (length > ahead.length) {
      ahead = Buffer.allocUnsafe(Math.min(length + READ_AHEAD, size - offset));
      const { bytesRead } = await file.read(ahead, 0, ahead.length, offset);
      if (bytesRead < ahead.length) throw new Error('the file has shrunk');
      continue;
    }
    yield { opcode: ahead.readUInt8(0), offset, bytes: ahead.subarray(0, length) };
    offset += length;
    ahead = ahead.subarray(length);
  }
}

/** Judges by the content, since no checksum covers an opcode. */
export function isSoundChunk({ bytes }: RawRecord): boolean {
  return (
    bytes.length > CHUNK_HEAD &&
    bytes.readUInt32LE(CHUNK_HEAD - 8) === bytes.length - CHUNK_HEAD &&
    bytes.readUInt32LE(CHUNK_CHECKSUM) === crc32(bytes.subarray(CHUNK_HEAD))
  );
}

export function* recordsInChunk({ bytes, offset }: RawRecord): Generator<RawRecord> {
  for (let at = CHUNK_HEAD; at < bytes.length;) {
    const end = at + recordLength(bytes, at);
    yield { opcode: bytes.readUInt8(at), offset: offset + at, bytes: bytes.subarray(at, end) };
    at = end;
  }
}

export const channelOf = ({ bytes }: RawRecord): number => bytes.readUInt16LE(RECORD_HEAD);
export const logTimeOf = ({ bytes }: RawRecord): bigint => bytes.readBigUInt64LE(MESSAGE_LOG_TIME);
export const textOf = ({ bytes }: RawRecord): string => bytes.toString('utf8', MESSAGE_HEAD);

/** For any record but a chunk or a message. */
export function parseRecord({ bytes }: RawRecord): TypedMcapRecord | undefined {
  const reader = new McapStreamReader({ noMagicPrefix: true });
  reader.append(bytes);
  return reader.nextRecord();
}

function recordLength(bytes: Buffer, at: number): number {
  return RECORD_HEAD + Number(bytes.readBigUInt64LE(at + 1));
}
