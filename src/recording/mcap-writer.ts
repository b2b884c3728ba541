import { crc32 } from 'node:zlib';
import * as mcap from '@mcap/core';
import type { NewFile } from './create-file.js';
import { jsonSchema, type Topic } from './format.js';
import { pack, ZSTD, zstdLoaded } from './zstd.js';

const MOST_CHANNELS = 0xffff;
/** The footer's own checksum and the closing magic, which the checksum does not cover. */
const UNCHECKED_TAIL = 4 + mcap.MCAP_MAGIC.length;
/** Bytes that the summary takes at most by itself, and for each channel, schema or attachment besides its text. */
const SUMMARY_TAIL = 1024;
const SUMMARY_ENTRY = 100;

/**
 * Writes an indexed MCAP file; each call must end before the next. The library's own writer cannot be told
 * to end a chunk, which is what makes it survive a crash, and it keeps the growing index in memory.
 */
export class McapWriter {
  readonly #files: NewFile;
  readonly #records = new mcap.McapRecordBuilder();
  readonly #chunk = new mcap.McapChunkBuilder({ useMessageIndex: true });
  readonly #schemas = new Map<string, mcap.Schema>();
  readonly #channels = new Map<string, mcap.Channel>();
  readonly #messageCounts = new Map<number, bigint>();
  readonly #attachments: mcap.AttachmentIndex[] = [];
  readonly #metadata: mcap.MetadataIndex[] = [];
  #chunkCount = 0;
  #firstTime: bigint | undefined;
  #lastTime = 0n;
  #written = 0n;
  #checksum = 0;
  /** At least what `end` will add. */
  #summarySize = SUMMARY_TAIL;

  constructor(files: NewFile) {
    this.#files = files;
  }

  get size(): number {
    return Number(this.#written);
  }

  async start(library: string, metadata: mcap.Metadata): Promise<void> {
    await zstdLoaded;
    this.#records.writeMagic();
    this.#records.writeHeader({ profile: '', library });
    const offset = this.#position;
    this.#metadata.push({ name: metadata.name, offset, length: this.#records.writeMetadata(metadata) });
    await this.#write();
  }

  async attach(name: string, mediaType: string, data: Uint8Array, logTime: bigint): Promise<void> {
    const heading = { name, mediaType, logTime, createTime: logTime };
    const offset = this.#position;
    const length = this.#records.writeAttachment({ ...heading, data });
    this.#attachments.push({ ...heading, offset, length, dataSize: BigInt(data.length) });
    this.#summarySize += SUMMARY_ENTRY;
    await this.#write();
  }

  /** Adds a message to the open chunk. */
  add(topic: Topic, logTime: bigint, json: string): void {
    const channelId = (this.#channels.get(topic.name) ?? this.#addChannel(topic)).id;
    const count = this.#messageCounts.get(channelId) ?? 0n;
    this.#messageCounts.set(channelId, count + 1n);
    const sequence = Number(count) >>> 0;
    this.#chunk.addMessage({ channelId, sequence, logTime, publishTime: logTime, data: Buffer.from(json) });
  }

  /** Before anything is written, `makeRoom` is told the size that the file would have if it ended there. */
  async endChunk(makeRoom: (size: number) => Promise<void> | undefined): Promise<void> {
    if (this.#chunk.numMessages === 0) return;
    const { messageStartTime, messageEndTime, buffer: plain } = this.#chunk;
    const records = pack(plain);
    const heading = {
      messageStartTime,
      messageEndTime,
      compression: ZSTD,
      uncompressedSize: BigInt(plain.length),
    };
    const chunkStartOffset = this.#position;
    const chunkLength = this.#records.writeChunk({ ...heading, uncompressedCrc: crc32(plain), records });
    const messageIndexOffsets = new Map<number, bigint>();
    for (const index of this.#chunk.indices) {
      messageIndexOffsets.set(index.channelId, this.#position);
      this.#records.writeMessageIndex(index);
    }
    const messageIndexLength = this.#position - chunkStartOffset - chunkLength;
    this.#chunk.reset();
    this.#chunkCount++;
    this.#firstTime ??= messageStartTime;
    this.#lastTime = messageEndTime;
    const chunk = this.#takeRecords();

    const place = { chunkStartOffset, chunkLength, messageIndexOffsets, messageIndexLength };
    this.#records.writeChunkIndex({ ...heading, ...place, compressedSize: BigInt(records.length) });
    const index = this.#takeRecords();
    this.#summarySize += index.length;
    await makeRoom(this.size + chunk.length + this.#summarySize);
    await this.#write(chunk);
    await this.#files.spool.appendFile(index);
  }

  /** Writes the summary and the index. */
  async end(): Promise<void> {
    const records = this.#records;
    records.writeDataEnd({ dataSectionCrc: this.#checksum });
    await this.#write();
    this.#checksum = 0;

    const summaryStart = this.#position;
    const groups: mcap.SummaryOffset[] = [];
    const endGroup = (groupOpcode: mcap.Opcode): void => {
      const last = groups.at(-1);
      const groupStart = last ? last.groupStart + last.groupLength : summaryStart;
      const groupLength = this.#position - groupStart;
      if (groupLength > 0n) groups.push({ groupOpcode, groupStart, groupLength });
    };
    for await (const bytes of this.#files.spool.createReadStream({ start: 0 })) {
      await this.#write(bytes as Buffer);
    }
    endGroup(mcap.Opcode.CHUNK_INDEX);
    for (const schema of this.#schemas.values()) records.writeSchema(schema);
    endGroup(mcap.Opcode.SCHEMA);
    for (const channel of this.#channels.values()) records.writeChannel(channel);
    endGroup(mcap.Opcode.CHANNEL);
    for (const index of this.#attachments) records.writeAttachmentIndex(index);
    endGroup(mcap.Opcode.ATTACHMENT_INDEX);
    for (const index of this.#metadata) records.writeMetadataIndex(index);
    endGroup(mcap.Opcode.METADATA_INDEX);
    records.writeStatistics(this.#statistics());
    endGroup(mcap.Opcode.STATISTICS);

    const summaryOffsetStart = this.#position;
    for (const group of groups) records.writeSummaryOffset(group);
    records.writeFooter({ summaryStart, summaryOffsetStart, summaryCrc: 0 });
    records.writeMagic();
    const tail = Buffer.from(this.#takeRecords());
    const checked = tail.subarray(0, -UNCHECKED_TAIL);
    tail.writeUInt32LE(crc32(checked, this.#checksum), checked.length);
    await this.#write(tail);
    await this.#files.file.sync();
  }

  get #position(): bigint {
    return this.#written + BigInt(this.#records.length);
  }

  #addChannel(topic: Topic): mcap.Channel {
    if (this.#channels.size === MOST_CHANNELS) throw new Error(`MCAP holds only ${MOST_CHANNELS} topics`);
    const channel = {
      id: this.#channels.size + 1,
      schemaId: (this.#schemas.get(topic.schema) ?? this.#addSchema(topic.schema)).id,
      topic: topic.name,
      messageEncoding: 'json',
      metadata: new Map<string, string>(),
    };
    this.#channels.set(topic.name, channel);
    this.#chunk.addChannel(channel);
    this.#summarySize += SUMMARY_ENTRY + topic.name.length;
    return channel;
  }

  #addSchema(name: Topic['schema']): mcap.Schema {
    const data = Buffer.from(JSON.stringify(jsonSchema(name)));
    const schema = { id: this.#schemas.size + 1, name, encoding: 'jsonschema', data };
    this.#schemas.set(name, schema);
    this.#chunk.addSchema(schema);
    this.#summarySize += SUMMARY_ENTRY + data.length;
    return schema;
  }

  #statistics(): mcap.Statistics {
    return {
      messageCount: [...this.#messageCounts.values()].reduce((sum, count) => sum + count, 0n),
      schemaCount: this.#schemas.size,
      channelCount: this.#channels.size,
      attachmentCount: this.#attachments.length,
      metadataCount: this.#metadata.length,
      chunkCount: this.#chunkCount,
      messageStartTime: this.#firstTime ?? 0n,
      messageEndTime: this.#lastTime,
      channelMessageCounts: this.#messageCounts,
    };
  }

  #takeRecords(): Uint8Array {
    const bytes = this.#records.buffer;
    this.#records.reset();
    return bytes;
  }

  async #write(bytes = this.#takeRecords()): Promise<void> {
    this.#written += BigInt(bytes.length);
    this.#checksum = crc32(bytes, this.#checksum);
    await this.#files.file.appendFile(bytes);
  }
}
