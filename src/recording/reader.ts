import { isKnownOpcode, Opcode } from '@mcap/core';
import { PNG } from 'pngjs';
import type { z } from 'zod';
import type { ArenaState, RobotReadings } from '../bridge/state.js';
import { InputError, messageOf } from '../support/errors.js';
import { parseRequest } from '../support/schema.js';
import { printable } from '../support/text.js';
import type { Image } from '../world/image.js';
import type { World } from '../world/world.js';
import { ROBOT_TOPIC_PREFIX, TOPICS } from './format.js';
import * as mcap from './mcap-reader.js';
import { markMessage, worldMessage } from './messages.js';
import { arenaMessage, robotMessage } from './state-messages.js';
import type { OpenFile } from './open-file.js';
import { restoreWorld } from './stored-world.js';

export type Mark = z.output<typeof markMessage>;

/** The offsets of a world's message, and of the last attachment before it. */
export interface WorldPlace {
  readonly message: number;
  readonly attachment: number;
}

/** A place between two chunks, with what is in force there, so that reading can start from it. */
export interface Place {
  readonly offset: number;
  readonly attachment: number;
  readonly world: WorldPlace | undefined;
  readonly mark: string;
}

/** The arena at one moment. It stays unparsed, since a seek or a fast replay passes over most. */
export interface Sample {
  readonly time: number;
  readonly world: WorldPlace;
  /** The label of the latest mark. */
  readonly mark: string;
  readonly arena: mcap.RawRecord;
  readonly robots: readonly mcap.RawRecord[];
}

export interface Chunk {
  readonly place: Place;
  readonly samples: readonly Sample[];
  readonly marks: readonly Mark[];
}

export interface Moment {
  readonly state: ArenaState;
  /** By the robot's name. */
  readonly readings: ReadonlyMap<string, RobotReadings>;
}

export const BEGINNING: Place = { offset: mcap.MAGIC.length, attachment: 0, world: undefined, mark: '' };

/** Reads a recording a chunk at a time, with or without its index. Damage is an `InputError`. */
export class RecordingReader {
  readonly #topics = new Map<number, string>();

  constructor(readonly opened: OpenFile) {}

  /** `from` is the beginning, or a place that this reader has passed. */
  async *chunks(from: Place): AsyncGenerator<Chunk, undefined> {
    const { file, size, complete } = this.opened;
    const place = { ...from };
    try {
      for await (const record of mcap.readRecords(file, from.offset, size)) {
        if (!isKnownOpcode(record.opcode)) throw new Error('no record starts there');
        if (mcap.isSoundChunk(record) !== (record.opcode === Opcode.CHUNK))
          throw new Error('a chunk fails its check');
        if (record.opcode === Opcode.DATA_END) return;
        if (record.opcode === Opcode.ATTACHMENT) place.attachment = record.offset;
        if (record.opcode === Opcode.CHUNK) yield this.#readChunk(record, place);
        place.offset += record.bytes.length;
      }
      if (complete) throw new Error('a record runs past the end');
    } catch (error) {
      throw this.#damaged(place.offset, error);
    }
  }

  async *samples(from: Place): AsyncGenerator<Sample, undefined> {
    for await (const chunk of this.chunks(from)) yield* chunk.samples;
  }

  moment({ arena, robots }: Sample): Moment {
    try {
      const readings = new Map<string, RobotReadings>();
      const states = robots.map((message) => {
        const { world, real, ...robot } = parse(robotMessage, message);
        readings.set(robot.name, { world, real });
        return robot;
      });
      return { state: { ...parse(arenaMessage, arena), robots: states }, readings };
    } catch (error) {
      throw this.#damaged(arena.offset, error);
    }
  }

  async world(place: WorldPlace): Promise<World> {
    try {
      const stored = parse(worldMessage, await this.#recordAt(place.message));
      return restoreWorld(stored, stored.ground ? await this.#imageAt(place.attachment) : undefined);
    } catch (error) {
      throw this.#damaged(place.message, error);
    }
  }

  /** Moves `place` on to what is in force after the chunk. Topics of later releases are passed over. */
  #readChunk(chunk: mcap.RawRecord, place: { -readonly [Key in keyof Place]: Place[Key] }): Chunk {
    const found = { place: { ...place }, samples: [] as Sample[], marks: [] as Mark[] };
    let robots: mcap.RawRecord[] = [];
    for (const record of mcap.recordsInChunk(chunk)) {
      const channel = record.opcode === Opcode.CHANNEL ? mcap.parseRecord(record) : undefined;
      if (channel?.type === 'Channel') this.#topics.set(channel.id, channel.topic);
      if (record.opcode !== Opcode.MESSAGE) continue;

      const topic = this.#topics.get(mcap.channelOf(record));
      if (topic?.startsWith(ROBOT_TOPIC_PREFIX)) {
        robots.push(record);
      } else if (topic === TOPICS.arena.name) {
        if (!place.world) throw new Error('the world is missing');
        const time = this.opened.timeline.toArenaTime(mcap.logTimeOf(record));
        found.samples.push({ time, world: place.world, mark: place.mark, arena: record, robots });
        robots = [];
      } else if (topic === TOPICS.world.name) {
        place.world = { message: record.offset, attachment: place.attachment };
      } else if (topic === TOPICS.marks.name) {
        const mark = parse(markMessage, record);
        found.marks.push(mark);
        place.mark = mark.label;
      }
    }
    return found;
  }

  async #imageAt(offset: number): Promise<Image> {
    const record = mcap.parseRecord(await this.#recordAt(offset));
    if (record?.type !== 'Attachment') throw new Error('the ground image is missing');
    const { width, height, data } = PNG.sync.read(Buffer.from(record.data));
    return { width, height, data };
  }

  async #recordAt(offset: number): Promise<mcap.RawRecord> {
    for await (const record of mcap.readRecords(this.opened.file, offset, this.opened.size)) return record;
    throw new Error('a record is missing');
  }

  #damaged(offset: number, cause: unknown): InputError {
    const reason = printable(messageOf(cause)).replace(/\.$/, '');
    return new InputError(
      `${this.opened.path}: this recording is damaged at byte ${offset}: ${reason}. Only what comes ` +
        'before can be read. Look for another copy.',
    );
  }
}

function parse<Schema extends z.ZodType>(schema: Schema, message: mcap.RawRecord): z.output<Schema> {
  return parseRequest(schema, JSON.parse(mcap.textOf(message)));
}
