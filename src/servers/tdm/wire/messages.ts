import { bytes, converted, encodeRoot, type Indirect, list, Reader, table, text } from './flatbuffer.js';
import { u16, u32, u64, u8, type ValueOf, withDefault } from './flatbuffer.js';

export const PROTOCOL_VERSION = 1;
/** In bytes, as with Mobsya's device manager. */
export const LARGEST_MESSAGE = 102_400;

export const NodeStatus = { available: 2, busy: 3, lockedByYou: 4, gone: 5 } as const;
export const NodeType = { thymio: 0, simulatedThymio: 2 } as const;
export const Capability = { stopWithoutLock: 2 } as const;
export const ErrorCode = { none: 0, other: 1, unknownOrNotLocked: 2, busy: 3, badValue: 4 } as const;
export const Watch = {
  variables: 1,
  events: 2,
  state: 4,
  eventTable: 8,
  constants: 16,
  scratchpads: 32,
} as const;
export const Language = { source: 1, aesl: 2 } as const;
export const LOAD_OPTION = 2;
export const RunState = { stopped: 0, running: 1, paused: 2 } as const;
export const Fault = { none: 0, killed: 1, outOfBounds: 2, divisionByZero: 3, other: 4 } as const;
/** By their numbers. */
export const COMMANDS = [
  'stop',
  'run',
  'step',
  'stepLine',
  'pause',
  'reset',
  'reboot',
  'sleep',
  'writeFlash',
] as const;

/** Sixteen bytes, held as hexadecimal text. */
const id = converted(
  table({ bytes }),
  (value) => Buffer.from(value.bytes).toString('hex'),
  (hex) => ({ bytes: Buffer.from(hex, 'hex') }),
);
const addressed = { request: u32, node: id };
const language = withDefault(u32, Language.source);
const compilation = table({ ...addressed, language, program: text, options: u32 });
const values = list(table({ name: text, value: bytes }));
const eventTable = list(table({ name: text, size: u32, index: u32 }));
const breakpoints = list(table({ line: u32 }));

/** Each message's number and table. Where a client can name a group instead of a node, `node` holds either. */
const MESSAGES = {
  handshake: [
    1,
    table({
      leastVersion: withDefault(u32, PROTOCOL_VERSION),
      version: withDefault(u32, PROTOCOL_VERSION),
      largestMessage: withDefault(u32, LARGEST_MESSAGE),
      token: bytes,
      isLocalPeer: u8,
      webSocketPort: u16,
      uuid: id,
      password: text,
    }),
  ],
  shutDown: [2, table({ request: u32 })],
  listNodes: [3, table({})],
  describe: [4, table(addressed)],
  lock: [5, table(addressed)],
  unlock: [6, table(addressed)],
  rename: [7, table({ ...addressed, name: text })],
  compile: [8, compilation],
  nodes: [
    9,
    table({
      nodes: list(
        table({
          node: id,
          group: id,
          status: u32,
          type: u32,
          name: text,
          capabilities: u64,
          firmware: text,
          latestFirmware: text,
        }),
      ),
    }),
  ],
  description: [
    10,
    table({
      ...addressed,
      bytecodeSize: u32,
      variablesSize: u32,
      stackSize: u32,
      variables: list(table({ index: u16, name: text, size: u32 })),
      events: list(table({ index: u16, name: text, doc: text })),
      natives: list(
        table({ index: u16, name: text, doc: text, parameters: list(table({ name: text, size: u32 })) }),
      ),
    }),
  ],
  done: [11, table({ request: u32 })],
  error: [12, table({ request: u32, error: u32 })],
  compileFailure: [13, table({ request: u32, message: text, character: u32, line: u32, column: u32 })],
  compileSuccess: [
    14,
    table({ request: u32, bytecodeUsed: u32, bytecodeSize: u32, variablesUsed: u32, variablesSize: u32 }),
  ],
  watch: [15, table({ ...addressed, flags: u32 })],
  variables: [16, table({ node: id, values, time: u64 })],
  setVariables: [17, table({ ...addressed, values })],
  eventTable: [18, table({ node: id, events: eventTable })],
  registerEvents: [19, table({ ...addressed, events: eventTable })],
  sendEvents: [20, table({ ...addressed, values })],
  events: [21, table({ node: id, values, time: u64 })],
  setBreakpoints: [22, table({ ...addressed, breakpoints })],
  breakpoints: [23, table({ request: u32, error: u32, breakpoints })],
  command: [24, table({ ...addressed, command: u16 })],
  state: [25, table({ node: id, state: u16, line: u32, fault: u16, text })],
  scratchpad: [
    26,
    table({ request: u32, pad: id, group: id, node: id, language, text, name: text, isDeleted: u8 }),
  ],
  upgradeFirmware: [27, table(addressed)],
  ping: [29, table({})],
  enablePairing: [30, table({ isOn: u8 })],
  pairDongle: [32, table({ request: u32 })],
  compileAndSave: [34, compilation],
} as const;

type Tables = typeof MESSAGES;
export type MessageOf<Type extends keyof Tables> = Type extends unknown
  ? { readonly type: Type } & ValueOf<Tables[Type][1]>
  : never;
export type Message = MessageOf<keyof Tables>;
export type NamedValue = MessageOf<'variables'>['values'][number];

const TYPES = new Map<number, keyof Tables>(
  Object.entries(MESSAGES).map(([type, [number]]) => [number, type as keyof Tables]),
);
const HEADER = table({ number: u8 });

function rootOf(type: keyof Tables): Indirect<{ number: number; body: object }> {
  return table({ number: u8, body: MESSAGES[type][1] });
}

export function encode(message: Message): Uint8Array {
  return encodeRoot(rootOf(message.type), { number: MESSAGES[message.type][0], body: message });
}

/** Gives nothing for a message that this version does not know, and throws a `RangeError` for a broken one. */
export function decode(frame: Buffer): Message | undefined {
  const reader = new Reader(frame);
  const { number } = HEADER.read(reader, 0);
  if (number === 0) throw new RangeError('The message has no type.');
  const type = TYPES.get(number);
  return type && ({ ...rootOf(type).read(reader, 0).body, type } as Message);
}
