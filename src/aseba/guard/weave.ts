import { indexByName } from '../description.js';
import { EMPTY_PROGRAM, instruction, LAST_USER_EVENT, Opcode, opcodeOf, operandOf } from '../opcodes.js';
import { assign, branch, type Code, compute, constant, END, eventTable, jump, load } from './assembler.js';
import { checkProgram } from './check-program.js';
import { guardCode, type GuardSettings } from './guard.js';
import type { GuardMemory } from './memory.js';
import { shadowAddress } from './shadows.js';

/** Two entries go at the head of the event table, where they hide the program's own for the same events. */
const SHIFT = 4;

export const toRobotAddress = (pc: number): number => pc + SHIFT;

/** A client's program with the guard behind it. */
export interface Woven {
  readonly words: Code;
  /** Where the program's own handlers begin, on the robot. */
  readonly entries: readonly number[];
  /** An address on the robot as the client knows it. Nothing if it lies in what was added. */
  toClientAddress(pc: number): number | undefined;
  /** Whether an address lies in added code that returns into the middle of the program. */
  isInSubroutine(pc: number): boolean;
}

/** The longest program that still fits once it is woven. */
export function roomForPrograms(memory: GuardMemory, settings: GuardSettings): number {
  const added = weave(EMPTY_PROGRAM, memory, settings).words.length - EMPTY_PROGRAM.length;
  return memory.description.bytecodeSize - added;
}

/**
 * Always adds the same number of words, and flips the bits of `eventMask` in the id of every user event.
 * Throws a `Refusal` for bytecode that is not safe to run.
 */
export function weave(program: Code, memory: GuardMemory, settings: GuardSettings, eventMask = 0): Woven {
  const { handlers, starts } = checkProgram(program, memory);
  const moved = handlers.map(({ event, address }) => ({
    event: event <= LAST_USER_EVENT ? event ^ eventMask : event,
    address: toRobotAddress(address),
  }));
  const programEnd = toRobotAddress(program.length);
  const subroutine = programEnd + END.length;
  const enableComm = instruction(
    Opcode.nativeCall,
    indexByName(memory.description.natives, 'prox.comm.enable') ?? -1,
  );
  const body = program.map((word, pc) => {
    if (!starts.has(pc)) return word;
    if (word === enableComm) return instruction(Opcode.subroutineCall, subroutine);
    if (opcodeOf(word) === Opcode.emit) return word ^ eventMask;
    const isCall = opcodeOf(word) === Opcode.subroutineCall;
    return isCall ? instruction(Opcode.subroutineCall, toRobotAddress(operandOf(word))) : word;
  });

  const added = [...END, ...noteCommSwitch(memory)];
  const here = (): number => programEnd + added.length;
  /** Appends code whose last word is an `END`, and points that at the program's handler if there is one. */
  const appendLeadingTo = (event: string, code: Code): void => {
    added.push(...code.slice(0, -1));
    const handler = moved.find((entry) => entry.event === memory.eventId(event));
    added.push(...(handler ? jump(handler.address - here()) : END));
  };

  const guard = { event: memory.motorEvent, address: here() };
  appendLeadingTo('motor', [...noteSending(memory), ...guardCode(memory, settings), ...END]);

  // A host cannot raise a local event. So the arena's events each take one turn of `buttons`, which repeats.
  const relay = { event: memory.eventId('buttons') ?? memory.motorEvent, address: here() };
  const { tapsSeen, heardSeen } = memory.at;
  appendLeadingTo('tap', onChange(shadowAddress(memory, '_guard.taps'), tapsSeen));
  appendLeadingTo(
    'prox.comm',
    onChange(shadowAddress(memory, '_guard.heard'), heardSeen, deliverMessage(memory)),
  );
  appendLeadingTo('buttons', END);

  return {
    words: [...eventTable([guard, relay, ...moved]), ...body.slice(program[0]), ...added],
    entries: [...new Set(moved.map(({ address }) => address))],
    toClientAddress: (pc) => (pc >= SHIFT && pc < programEnd ? pc - SHIFT : undefined),
    isInSubroutine: (pc) => pc >= subroutine && pc < guard.address,
  };
}

function onChange(count: number, seen: number, action: Code = []): Code {
  return branch([load(count), 'notEqual', load(seen)], [assign(seen, load(count)), action, END]);
}

/** Programs clear `prox.comm.rx` to notice silence, so it is written once a message and not with every order. */
function deliverMessage(memory: GuardMemory): Code {
  const { commReceived } = memory;
  return commReceived === undefined
    ? []
    : assign(commReceived, load(shadowAddress(memory, '_guard.message')));
}

/**
 * Stands in for `prox.comm.enable`. The real infrared stays off, since it would pass through virtual walls.
 * The stack holds the return address, and under it the address of the argument.
 */
function noteCommSwitch({ at, description }: GuardMemory): Code {
  const argument = [instruction(Opcode.loadIndirect, 0), description.variablesSize];
  return [
    ...assign(at.left, []),
    ...assign(at.commOn, compute('notEqual', argument, constant(0))),
    ...load(at.left),
    instruction(Opcode.subroutineReturn),
  ];
}

function noteSending({ at, commToSend }: GuardMemory): Code {
  return commToSend === undefined ? [] : assign(at.commToSend, load(commToSend));
}
