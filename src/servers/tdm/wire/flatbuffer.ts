import { Builder } from 'flatbuffers';

/** Parts of a message can point at the same bytes, so a small one could otherwise unfold without end. */
const MOST_BYTES_READ_PER_BYTE = 4;
const OFFSET_BYTES = 4;

/** How a field of a FlatBuffers table is read and written. */
export interface Field<Value> {
  /** What a field that was left out means. */
  readonly absent: Value;
  read(reader: Reader, position: number): Value;
  /** Writes whatever lies outside the table, and gives the step that fills the slot. */
  prepare(builder: Builder, value: Value): (slot: number) => void;
}

/** A field whose value lies behind an offset. */
export interface Indirect<Value> extends Field<Value> {
  write(builder: Builder, value: Value): number;
}

export type ValueOf<Of> = Of extends Field<infer Value> ? Value : never;
type Fields = Readonly<Record<string, Field<unknown>>>;
type Table<Of extends Fields> = { readonly [Name in keyof Of]: ValueOf<Of[Name]> };

/** The FlatBuffers runtime checks nothing that it reads. This throws a `RangeError` instead. */
export class Reader {
  #allowance: number;

  constructor(readonly bytes: Buffer) {
    this.#allowance = MOST_BYTES_READ_PER_BYTE * bytes.length;
  }

  follow(position: number): number {
    this.#spend(OFFSET_BYTES);
    return position + this.bytes.readUInt32LE(position);
  }

  /** Where a slot of the table at this position lies, if it was written. */
  slot(table: number, slot: number): number | undefined {
    const { bytes } = this;
    const layout = table - bytes.readInt32LE(table);
    const entry = 4 + 2 * slot;
    const offset = entry < bytes.readUInt16LE(layout) ? bytes.readUInt16LE(layout + entry) : 0;
    return offset === 0 ? undefined : table + offset;
  }

  /** The items of the vector at this position. */
  vector(position: number, itemBytes: number): { start: number; length: number } {
    const length = this.bytes.readUInt32LE(position);
    const start = position + OFFSET_BYTES;
    if (start + length * itemBytes > this.bytes.length) throw new RangeError('A vector runs past the end.');
    this.#spend(length * itemBytes);
    return { start, length };
  }

  #spend(count: number): void {
    if ((this.#allowance -= count) < 0) throw new RangeError('The same bytes are used over and over.');
  }
}

function scalar(
  read: (bytes: Buffer, position: number) => number,
  add: (builder: Builder, slot: number, value: number) => void,
): Field<number> {
  return {
    absent: 0,
    read: ({ bytes }, position) => read(bytes, position),
    prepare: (builder, value) => (slot) => add(builder, slot, value),
  };
}

export const u8 = scalar(
  (bytes, position) => bytes.readUInt8(position),
  (builder, slot, value) => builder.addFieldInt8(slot, value, 0),
);
export const u16 = scalar(
  (bytes, position) => bytes.readUInt16LE(position),
  (builder, slot, value) => builder.addFieldInt16(slot, value, 0),
);
export const u32 = scalar(
  (bytes, position) => bytes.readUInt32LE(position),
  (builder, slot, value) => builder.addFieldInt32(slot, value, 0),
);
export const u64 = scalar(
  (bytes, position) => Number(bytes.readBigUInt64LE(position)),
  (builder, slot, value) => builder.addFieldInt64(slot, BigInt(value), 0n),
);

export function withDefault(field: Field<number>, absent: number): Field<number> {
  return { ...field, absent };
}

function indirect<Value>(
  absent: Value,
  read: (reader: Reader, position: number) => Value,
  write: (builder: Builder, value: Value) => number,
): Indirect<Value> {
  return {
    absent,
    write,
    read: (reader, position) => read(reader, reader.follow(position)),
    prepare(builder, value) {
      const offset = write(builder, value);
      return (slot) => builder.addFieldOffset(slot, offset, 0);
    },
  };
}

function readBytes(reader: Reader, position: number): Buffer {
  const { start, length } = reader.vector(position, 1);
  return reader.bytes.subarray(start, start + length);
}

export const bytes = indirect<Uint8Array>(new Uint8Array(), readBytes, (builder, value) =>
  builder.createByteVector(value),
);

export const text = indirect(
  '',
  (reader, position) => readBytes(reader, position).toString(),
  (builder, value) => builder.createString(Buffer.from(value)),
);

export function list<Item>(item: Indirect<Item>): Indirect<readonly Item[]> {
  return indirect<readonly Item[]>(
    [],
    (reader, position) => {
      const { start, length } = reader.vector(position, OFFSET_BYTES);
      return Array.from({ length }, (_, index) => item.read(reader, start + index * OFFSET_BYTES));
    },
    (builder, items) => {
      const offsets = items.map((value) => item.write(builder, value));
      builder.startVector(OFFSET_BYTES, offsets.length, OFFSET_BYTES);
      for (const offset of offsets.reverse()) builder.addOffset(offset);
      return builder.endVector();
    },
  );
}

/** The fields are in the order of their slots. */
export function table<Of extends Fields>(fields: Of): Indirect<Table<Of>> {
  const entries = Object.entries(fields);
  const gather = (valueOf: (field: Field<unknown>, slot: number) => unknown): Table<Of> =>
    Object.fromEntries(entries.map(([name, field], slot) => [name, valueOf(field, slot)])) as Table<Of>;
  return indirect(
    gather(({ absent }) => absent),
    (reader, position) =>
      gather((field, slot) => {
        const found = reader.slot(position, slot);
        return found === undefined ? field.absent : field.read(reader, found);
      }),
    (builder, value) => {
      const fillers = entries.map(([name, field]) => field.prepare(builder, value[name]));
      builder.startObject(entries.length);
      fillers.forEach((fill, slot) => fill(slot));
      return builder.endObject();
    },
  );
}

/** The same bytes, as another type. */
export function converted<From, To>(
  field: Indirect<From>,
  decode: (value: From) => To,
  encode: (value: To) => From,
): Indirect<To> {
  return {
    absent: decode(field.absent),
    read: (reader, position) => decode(field.read(reader, position)),
    prepare: (builder, value) => field.prepare(builder, encode(value)),
    write: (builder, value) => field.write(builder, encode(value)),
  };
}

/** Defaults are written too, since tdmclient takes a missing number for -1. */
export function encodeRoot<Value>(root: Indirect<Value>, value: Value): Uint8Array {
  const builder = new Builder(256);
  builder.forceDefaults(true);
  builder.finish(root.write(builder, value));
  return builder.asUint8Array();
}
