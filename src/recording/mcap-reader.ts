import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { MCAP_MAGIC, McapStreamReader, Opcode, type TypedMcapRecord } from '@mcap/core';
import { MEGABYTE } from '../support/files.js';
import { unpack, ZSTD } from './zstd.js';

// Finds MCAP records by offset. The library's readers need either the index, which a crash leaves
// unwritten, or every byte from the start.

export const MAGIC = Buffer.from(MCAP_MAGIC);

const RECORD_HEAD = 1 + 8;
/** A chunk begins with two times, its content's size and checksum, and the name of its compression. */
const CHUNK_SIZE = RECORD_HEAD + 8 + 8;
const CHUNK_CHECKSUM = CHUNK_SIZE + 8;
const CHUNK_COMPRESSION = CHUNK_CHECKSUM + 4;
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

/** The records in a chunk, if it is a sound one. It judges by the content, since no checksum covers an opcode. */
export function contentOfChunk({ bytes }: RawRecord): Buffer | undefined {
  if (bytes.length < CHUNK_COMPRESSION + 4) return undefined;
  const nameLength = bytes.readUInt32LE(CHUNK_COMPRESSION);
  const start = CHUNK_COMPRESSION + 4 + nameLength + 8;
  if (start >= bytes.length || bytes.readUInt32LE(start - 8) !== bytes.length - start) return undefined;
  const compression = bytes.toString('latin1', CHUNK_COMPRESSION + 4, start - 8);
  const size = Number(bytes.readBigUInt64LE(CHUNK_SIZE));
  if (size > LARGEST_RECORD || (compression !== '' && compression !== ZSTD)) return undefined;
  try {
    const content = compression === ZSTD ? unpack(bytes.subarray(start), size) : bytes.subarray(start);
    return bytes.readUInt32LE(CHUNK_CHECKSUM) === crc32(content) ? content : undefined;
  } catch {
    return undefined;
  }
}

/** Each has the chunk's offset, since a compressed record has none of its own. */
export function* recordsInChunk(content: Buffer, offset: number): Generator<RawRecord> {
  for (let at = 0; at < content.length;) {
    const end = at + recordLength(content, at);
    yield { opcode: content.readUInt8(at), offset, bytes: content.subarray(at, end) };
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
