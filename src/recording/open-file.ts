import { type FileHandle, open } from 'node:fs/promises';
import { Opcode, type TypedMcapRecord } from '@mcap/core';
import { z } from 'zod';
import { InputError } from '../support/errors.js';
import { sizeOfFile, unreadable } from '../support/files.js';
import { quote } from '../support/text.js';
import { FORMAT_VERSION, RUN_METADATA, Timeline } from './format.js';
import { MAGIC, parseRecord, readRecords } from './mcap-reader.js';
import { zstdLoaded } from './zstd.js';

const RUN = z.object({ startUtc: z.coerce.date(), startTime: z.coerce.number() });

export interface OpenFile {
  readonly path: string;
  readonly file: FileHandle;
  /** When it was opened. It may still be growing. */
  readonly size: number;
  /** Whether the recorder got to write its end. */
  readonly complete: boolean;
  readonly timeline: Timeline;
  /** The label of the latest mark in the run's earlier files. */
  readonly mark: string;
  /** Its place among the files of its run, from 1. */
  readonly part: number;
}

/** Opens a recording, or says why this is none that we can read. */
export async function openFile(path: string): Promise<OpenFile> {
  await zstdLoaded;
  let file: FileHandle | undefined;
  try {
    const size = sizeOfFile(path);
    file = await open(path);
    if (!(await hasMagicAt(file, 0))) {
      throw new InputError(`${path}: this is not an MCAP file. Name a file that --record wrote.`);
    }
    const complete = size > MAGIC.length && (await hasMagicAt(file, size - MAGIC.length));
    const first = await firstAfterHeader(file, size).catch(() => 'damaged' as const);
    if (!first && !complete) throw nothingRecorded(path);
    const isMetadata = first !== 'damaged' && first?.type === 'Metadata' && first.name === RUN_METADATA;
    const metadata = isMetadata ? first.metadata : undefined;
    const timeline = readTimeline(path, metadata);
    const part = Number(metadata?.get('part') ?? 1);
    return { path, file, size, complete, timeline, mark: metadata?.get('mark') ?? '', part };
  } catch (error) {
    await file?.close();
    throw error instanceof InputError ? error : unreadable(path, error);
  }
}

export function nothingRecorded(path: string): InputError {
  return new InputError(`${path}: this recording was cut off before its first moment, and holds nothing.`);
}

async function hasMagicAt(file: FileHandle, position: number): Promise<boolean> {
  const { buffer } = await file.read(Buffer.alloc(MAGIC.length), { position });
  return buffer.equals(MAGIC);
}

async function firstAfterHeader(file: FileHandle, size: number): Promise<TypedMcapRecord | undefined> {
  for await (const raw of readRecords(file, MAGIC.length, size)) {
    if (raw.opcode !== Opcode.HEADER) return parseRecord(raw);
  }
  return undefined;
}

function readTimeline(path: string, metadata: Map<string, string> | undefined): Timeline {
  if (!metadata) {
    throw new InputError(
      `${path}: this MCAP file does not begin as a robobridge recording does. It is another program's, ` +
        'or was rewritten or damaged. Name a file as --record wrote it.',
    );
  }
  const format = Number(metadata.get('format'));
  if (format > FORMAT_VERSION) {
    throw new InputError(
      `${path}: robobridge ${quote(metadata.get('version'))} wrote this in format ${format}, and this ` +
        `release reads up to format ${FORMAT_VERSION}. Install a newer robobridge.`,
    );
  }
  const run = RUN.safeParse(Object.fromEntries(metadata)).data;
  if (run && format >= 1) return new Timeline(run.startUtc, run.startTime);
  throw new InputError(`${path}: this recording is damaged at its start. Look for another copy.`);
}
