import { byte, counted, parameter, rest, signedWord, text, word, type Field } from './fields.js';
import type { Message, MessageOf } from './messages.js';

export const MAX_PAYLOAD_BYTES = 516;

const FIRST_BOOTLOADER_CODE = 0x8000;
const LAST_BOOTLOADER_CODE = 0x8006;

type Type = Message['type'];
type Payload<T extends Type> = Omit<MessageOf<T>, 'type' | 'source' | 'id'>;
type Fields<T extends Type> = { [Name in keyof Payload<T>]: Field<Payload<T>[Name]> };

const target = word;
const pc = word;

/** Each type's code on the wire (the first, if it has a range), and its fields in order. */
const TABLE: { [T in Type]: [code: number, fields: Fields<T>] } = {
  userEvent: [0x0000, { args: rest(signedWord) }],
  bootloader: [FIRST_BOOTLOADER_CODE, { bytes: rest(byte) }],

  description: [
    0x9000,
    {
      name: text,
      protocol: word,
      bytecodeSize: word,
      stackSize: word,
      variablesSize: word,
      variableCount: word,
      eventCount: word,
      nativeCount: word,
    },
  ],
  namedVariable: [0x9001, { size: word, name: text }],
  localEvent: [0x9002, { name: text, doc: text }],
  nativeFunction: [0x9003, { name: text, doc: text, parameters: counted(word, parameter) }],
  disconnected: [0x9004, {}],
  variables: [0x9005, { start: word, values: rest(signedWord) }],
  arrayOutOfBounds: [0x9006, { pc, details: rest(word, 2) }],
  divisionByZero: [0x9007, { pc }],
  eventKilled: [0x9008, { pc }],
  nodeError: [0x9009, { pc, text }],
  executionState: [0x900a, { pc, flags: word }],
  breakpointResult: [0x900b, { pc, success: word }],
  nodePresent: [0x900c, { version: word }],
  deviceInfo: [0x900d, { kind: byte, bytes: counted(byte, byte) }],
  changedVariables: [0x900e, { words: rest(signedWord) }],

  getDescription: [0xa000, { version: word }],
  setBytecode: [0xa001, { target, start: word, words: rest(word) }],
  reset: [0xa002, { target }],
  run: [0xa003, { target }],
  pause: [0xa004, { target }],
  step: [0xa005, { target }],
  stop: [0xa006, { target }],
  getExecutionState: [0xa007, { target }],
  setBreakpoint: [0xa008, { target, pc }],
  clearBreakpoint: [0xa009, { target, pc }],
  clearAllBreakpoints: [0xa00a, { target }],
  getVariables: [0xa00b, { target, start: word, count: word }],
  setVariables: [0xa00c, { target, start: word, values: rest(signedWord) }],
  writeBytecode: [0xa00d, { target }],
  reboot: [0xa00e, { target }],
  suspendToRam: [0xa00f, { target }],
  getNodeDescription: [0xa010, { target, version: word }],
  listNodes: [0xa011, { version: word }],
  getDeviceInfo: [0xa012, { target, kind: word }],
  setDeviceInfo: [0xa013, { target, kind: word, bytes: counted(word, byte) }],
  getChangedVariables: [0xa014, { target }],
  getDescriptionFragment: [0xa015, { target, version: word, fragment: signedWord }],
};

export interface Layout {
  readonly type: Type;
  readonly code: number;
  readonly fields: readonly (readonly [name: string, field: Field<unknown>])[];
  /** Bounds on the payload's length in bytes. */
  readonly least: number;
  readonly most: number;
}

function toLayout(type: Type): Layout {
  const [code, named] = TABLE[type];
  const fields = Object.entries<Field<unknown>>(named);
  const total = (bound: 'least' | 'most'): number => fields.reduce((sum, [, field]) => sum + field[bound], 0);
  return { type, code, fields, least: total('least'), most: Math.min(total('most'), MAX_PAYLOAD_BYTES) };
}

const ALL = (Object.keys(TABLE) as Type[]).map(toLayout);
const BY_CODE = new Map(ALL.map((layout) => [layout.code, layout]));

export const LAYOUTS = Object.fromEntries(ALL.map((layout) => [layout.type, layout])) as Record<Type, Layout>;

export function layoutOfCode(code: number): Layout | undefined {
  if (code < FIRST_BOOTLOADER_CODE) return LAYOUTS.userEvent;
  return code <= LAST_BOOTLOADER_CODE ? LAYOUTS.bootloader : BY_CODE.get(code);
}
