/** The id with which hosts sign their messages. */
export const HOST_ID = 0;

/** The most words that one message should move. */
export const MAX_WORDS_PER_MESSAGE = 256;

/** Bits of `executionState`'s flags. Others can linger in a robot's reply, so mask them. */
export const HANDLER_ACTIVE = 1;
export const STEP_MODE = 2;

/** A size of -1 or -2 is a template: parameters with the same number have the same length. */
export interface Parameter {
  readonly size: number;
  readonly name: string;
}

/** Goes either way, to everyone. `id` is the event's position in the program's list. */
export type UserEvent = { type: 'userEvent'; id: number; args: readonly number[] };

/** Host to node. Nodes other than `target` ignore a command that has one. */
export type Command =
  | { type: 'getDescription'; version: number }
  | { type: 'listNodes'; version: number }
  | { type: 'getNodeDescription'; target: number; version: number }
  /** `fragment` is an item's index, or -1 for the header alone, or -2 for everything. */
  | { type: 'getDescriptionFragment'; target: number; version: number; fragment: number }
  | { type: 'setBytecode'; target: number; start: number; words: readonly number[] }
  | { type: 'reset'; target: number }
  | { type: 'run'; target: number }
  | { type: 'pause'; target: number }
  | { type: 'step'; target: number }
  | { type: 'stop'; target: number }
  | { type: 'getExecutionState'; target: number }
  | { type: 'setBreakpoint'; target: number; pc: number }
  | { type: 'clearBreakpoint'; target: number; pc: number }
  | { type: 'clearAllBreakpoints'; target: number }
  | { type: 'getVariables'; target: number; start: number; count: number }
  | { type: 'setVariables'; target: number; start: number; values: readonly number[] }
  | { type: 'getChangedVariables'; target: number }
  /** Writes flash. */
  | { type: 'writeBytecode'; target: number }
  | { type: 'reboot'; target: number }
  | { type: 'suspendToRam'; target: number }
  | { type: 'getDeviceInfo'; target: number; kind: number }
  /** Writes flash. */
  | { type: 'setDeviceInfo'; target: number; kind: number; bytes: readonly number[] };

/** Node to host. A reply names neither its request nor its addressee. */
export type Reply =
  | {
      type: 'description';
      name: string;
      protocol: number;
      bytecodeSize: number;
      stackSize: number;
      variablesSize: number;
      variableCount: number;
      eventCount: number;
      nativeCount: number;
    }
  | { type: 'namedVariable'; size: number; name: string }
  | { type: 'localEvent'; name: string; doc: string }
  | { type: 'nativeFunction'; name: string; doc: string; parameters: readonly Parameter[] }
  | { type: 'disconnected' }
  | { type: 'variables'; start: number; values: readonly number[] }
  /** `details` holds the array's size and the index. A robot's deque natives leave them out. */
  | { type: 'arrayOutOfBounds'; pc: number; details: readonly number[] }
  | { type: 'divisionByZero'; pc: number }
  | { type: 'eventKilled'; pc: number }
  | { type: 'nodeError'; pc: number; text: string }
  | { type: 'executionState'; pc: number; flags: number }
  | { type: 'breakpointResult'; pc: number; success: number }
  | { type: 'nodePresent'; version: number }
  | { type: 'deviceInfo'; kind: number; bytes: readonly number[] }
  /** Runs of start, count and values. A run may go on in the next message. */
  | { type: 'changedVariables'; words: readonly number[] };

/** Goes either way, and can write flash. `id` is its type on the wire. */
export type BootloaderMessage = { type: 'bootloader'; id: number; bytes: readonly number[] };

/** A message before its sender has signed it. */
export type MessageBody = UserEvent | Command | Reply | BootloaderMessage;

export type Message = MessageBody & { source: number };

const QUERIES: readonly Message['type'][] = [
  'listNodes',
  'getDescription',
  'getNodeDescription',
  'getDescriptionFragment',
  'getDeviceInfo',
  'getExecutionState',
  'getVariables',
  'getChangedVariables',
];

/** Whether it only asks, and changes nothing. */
export function isQuery({ type }: MessageBody): boolean {
  return QUERIES.includes(type);
}

export type MessageOf<Type extends Message['type']> = Extract<Message, { type: Type }>;
