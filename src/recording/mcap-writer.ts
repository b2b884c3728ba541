import { crc32 } from 'node:zlib';
import * as mcap from '@mcap/core';
import type { NewFile } from './create-file.js';
import { jsonSchema, type Topic } from './format.js';

const MOST_CHANNELS = 0xffff;
/** The footer's own checksum and the closing magic, which the checksum does not cover. */
const UNCHECKED_TAIL = 4 + mcap.MCAP_MAGIC.length;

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

  constructor(files: NewFile) {
    this.#files = files;
  }

  get size(): number {
    return Number(this.#written);
  }

  async start(library: string, metadata: mcap.Metadata): Promise<void> {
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

  async endChunk(): Promise<void> {
    if (this.#chunk.numMessages === 0) return;
    const { messageStartTime, messageEndTime, buffer: records } = this.#chunk;
    const size = BigInt(records.length);
    const heading = { messageStartTime, messageEndTime, compression: '', uncompressedSize: size };
    const chunkStartOffset = this.#position;
    const chunkLength = this.#records.writeChunk({ ...heading, uncompressedCrc: crc32(records), records });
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
    await this.#write();

    const place = { chunkStartOffset, chunkLength, messageIndexOffsets, messageIndexLength };
    this.#records.writeChunkIndex({ ...heading, ...place, compressedSize: size });
    await this.#files.spool.appendFile(this.#takeRecords());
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
    return channel;
  }

  #addSchema(name: Topic['schema']): mcap.Schema {
    const data = Buffer.from(JSON.stringify(jsonSchema(name)));
    const schema = { id: this.#schemas.size + 1, name, encoding: 'jsonschema', data };
    this.#schemas.set(name, schema);
    this.#chunk.addSchema(schema);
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
