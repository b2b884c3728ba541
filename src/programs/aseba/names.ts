import type { CompiledProgram } from '../../aseba/compiler/compile.js';
import { type Description, firstFreeAddress, type Span } from '../../aseba/description.js';
import type { Message } from '../../aseba/messages.js';
import { Refusal } from '../../support/errors.js';
import { didYouMean, quote } from '../../support/text.js';
import type { Runtime } from './runtime.js';

/** The firmware's variables, and then those of the program. */
export function allSpans({ spans, program }: Runtime): Map<string, Span> {
  return new Map([...spans, ...(program?.variables ?? [])]);
}

export function spanOf(runtime: Runtime, name: string): Span {
  const span = runtime.spans.get(name) ?? runtime.program?.variables.get(name);
  if (span) return span;
  throw new Refusal(
    `There is no variable ${quote(name)}.${didYouMean(name, allSpans(runtime).keys())}`,
    'not-found',
  );
}

export function checkFits({ variables, bytecode }: CompiledProgram, description: Description): void {
  const free = firstFreeAddress(description);
  if (
    bytecode.length > description.bytecodeSize ||
    [...variables.values()].some(({ address }) => address < free)
  )
    throw new Refusal('The program was compiled for another robot. Compile it for this one.', 'conflict');
}

/** The VM would halt for these, and a client that may only look must not be able to end a program. */
export function checkMessage(message: Message, { variablesSize }: Description): void {
  if (message.type === 'bootloader')
    throw new Refusal('robobridge does not pass firmware updates on. Connect to the robot directly.');
  if (message.type !== 'getVariables' && message.type !== 'setVariables') return;
  const end = message.start + (message.type === 'getVariables' ? message.count : message.values.length);
  if (end > variablesSize)
    throw new Refusal(
      `Words ${message.start} to ${end} are not within the robot’s ${variablesSize} variables.`,
    );
}
