import { compile, CompileError } from '../../aseba/compiler/compile.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../../aseba/thymio/firmware.js';
import { parseBlocks } from '../../programs/blocks/file.js';
import type { Parts } from '../../programs/blocks/parts.js';
import { fitted, toPython, type Translation } from '../../programs/blocks/python.js';
import { messageOf } from '../../support/errors.js';
import type { Fault } from './code-editor.js';
import type { Draft } from './draft.js';

const THYMIO = thymioMachine(NEWEST_FIRMWARE);

export interface Check {
  readonly fault?: Fault;
  /** The share of the robot's memory for code that the program takes. */
  readonly fullness?: number;
}

/** Compiles in the page, which needs no token. `extras` are the variables that only a physical robot has. */
export function checkAseba(
  { source, events, constants }: Draft,
  extras: readonly { name: string; size: number }[],
): Check {
  const description = { ...THYMIO, variables: [...THYMIO.variables, ...extras] };
  try {
    const { bytecode } = compile(source, description, { events, constants: new Map(constants) });
    return { fullness: bytecode.length / THYMIO.bytecodeSize };
  } catch (error) {
    if (error instanceof CompileError) return { fault: { message: error.reason, ...error.position } };
    throw error;
  }
}

/** The Python of a .blocks file. Even a damaged one gives a fault, and throws nothing. */
export function translate(source: string, parts: Parts | undefined): Translation {
  try {
    const translation = toPython(parseBlocks(source));
    return parts ? fitted(translation, parts) : translation;
  } catch (error) {
    const message = error instanceof CompileError ? error.reason : messageOf(error);
    return { text: '', blocks: [], needs: [], fault: { message, block: undefined } };
  }
}
