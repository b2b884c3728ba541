import { compile, CompileError } from '../../aseba/compiler/compile.js';
import { chooseNode, parseProgramFile } from '../../aseba/compiler/program-file.js';
import { variableSpans } from '../../aseba/description.js';
import { Refusal } from '../../support/errors.js';
import { didYouMean, quote } from '../../support/text.js';
import type { Connection } from './connection.js';
import { BadValue, wordsOf } from './group.js';
import type { TdmNode } from './node.js';
import { COMMANDS, ErrorCode, Language, LOAD_OPTION, type Message, type MessageOf } from './wire/messages.js';
import { type NamedValue, Watch } from './wire/messages.js';

/** Each one runs its handler at once, on the control loop. */
const MOST_EVENTS_AT_ONCE = 256;

/** What only the holder of a robot's lock may ask. */
export type Order = MessageOf<
  'compile' | 'setVariables' | 'registerEvents' | 'sendEvents' | 'setBreakpoints' | 'command' | 'scratchpad'
>;

export function describe({ id, target: { description } }: TdmNode, request: number): Message {
  const numbered = <Item>(items: readonly Item[]): (Item & { index: number })[] =>
    items.map((item, index) => ({ ...item, index }));
  const { bytecodeSize, variablesSize, stackSize, variables, events, natives } = description;
  const lists = { variables: numbered(variables), events: numbered(events), natives: numbered(natives) };
  return { type: 'description', request, node: id, bytecodeSize, variablesSize, stackSize, ...lists };
}

/** Gives the answer, if it is more than "done". */
export function carryOut(order: Order, node: TdmNode, client: Connection): Message | undefined {
  const { group, watchers } = node;
  switch (order.type) {
    case 'compile':
      if (order.language === Language.source) return compileSource(order, node, client);
      if (order.language !== Language.aesl)
        throw new Refusal(`There is no language ${order.language}. Send Aseba source, or an .aesl file.`);
      // Studio opens a file with the group's id, which loads nothing.
      if (order.node === group.id) return void openFile(order.program, node);
      return compileSource({ ...order, program: openFile(order.program, node) }, node, client);
    case 'setVariables':
      if (order.node === group.id) watchers.tell(Watch.constants, group.changeConstants(order.values));
      else setVariables(order.values, node, client);
      return undefined;
    case 'registerEvents':
      return void watchers.tell(Watch.eventTable, group.replaceEvents(order.events));
    case 'sendEvents':
      return void sendEvents(order.values, node, client);
    case 'setBreakpoints': {
      const lines = order.breakpoints.map(({ line }) => line);
      const breakpoints = node.debug.setBreakpoints(lines, client).map((line) => ({ line }));
      return { type: 'breakpoints', request: order.request, error: ErrorCode.none, breakpoints };
    }
    case 'command':
      return void obey(order.command, node, client);
    case 'scratchpad':
      group.scratchpad = order.isDeleted ? undefined : { text: order.text, language: order.language };
      return void watchers.tell(Watch.scratchpads, group.scratchpadMessage());
  }
}

/** The protocol counts these from 0. */
export function compileFailure(request: number, error: Error): Message {
  if (!(error instanceof CompileError))
    return { type: 'compileFailure', request, message: error.message, character: 0, line: 0, column: 0 };
  const { offset, line, column } = error.position;
  const place = { character: offset, line: line - 1, column: column - 1 };
  return { type: 'compileFailure', request, message: error.reason, ...place };
}

function compileSource(order: MessageOf<'compile'>, { target, group }: TdmNode, client: Connection): Message {
  const { description } = target;
  const program = compile(order.program, description, group);
  if (order.options & LOAD_OPTION) target.load(program, client);
  return {
    type: 'compileSuccess',
    request: order.request,
    bytecodeUsed: program.bytecode.length,
    bytecodeSize: description.bytecodeSize,
    variablesUsed: program.variableWords,
    variablesSize: description.variablesSize,
  };
}

/** Takes over the file's events and constants, and gives this robot's source. */
function openFile(text: string, { name, target, group, watchers }: TdmNode): string {
  const file = parseProgramFile(text);
  const { source } = chooseNode(file, { robot: { name, nodeId: target.nodeId } });
  watchers.tell(Watch.eventTable, group.replaceEvents(file.events));
  watchers.tell(Watch.constants, group.replaceConstants(file.constants));
  group.scratchpad = { text: source, language: Language.source };
  watchers.tell(Watch.scratchpads, group.scratchpadMessage());
  return source;
}

/** All are checked before any is set, and neighbours go together, so that both wheels start at once. */
function setVariables(values: readonly NamedValue[], { target, debug }: TdmNode, client: Connection): void {
  const spans = new Map([...variableSpans(target.description), ...(target.program?.variables ?? [])]);
  const words = new Map<number, number>();
  for (const named of values) {
    const { name } = named;
    const span = spans.get(name);
    if (!span) throw new BadValue(`There is no variable ${quote(name)}.${didYouMean(name, spans.keys())}`);
    sized(named, span.size).forEach((word, index) => words.set(span.address + index, word));
  }
  const runs: { start: number; values: number[] }[] = [];
  for (const [address, word] of [...words].sort(([a], [b]) => a - b)) {
    const last = runs.at(-1);
    if (last && last.start + last.values.length === address) last.values.push(word);
    else runs.push({ start: address, values: [word] });
  }
  for (const run of runs) debug.tell({ type: 'setVariables', ...run }, client);
}

/** A program knows its events by their places in the table that it was compiled with. */
function sendEvents(
  values: readonly NamedValue[],
  { target, group, debug }: TdmNode,
  client: Connection,
): void {
  if (values.length > MOST_EVENTS_AT_ONCE)
    throw new BadValue(
      `This request has ${values.length} events, and the limit is ${MOST_EVENTS_AT_ONCE}. Send them in parts.`,
    );
  const { events } = target.program ?? group;
  const messages = values.map((named) => {
    const isNamed = ({ name }: { name: string }): boolean => name === named.name;
    const id = events.findLastIndex(isNamed);
    const size = (events[id] ?? group.events.find(isNamed))?.size;
    if (size === undefined) throw new BadValue(`There is no event ${quote(named.name)}. Register it first.`);
    return { type: 'userEvent', id, args: sized(named, size) } as const;
  });
  for (const message of messages) if (message.id >= 0) debug.sendEvent(message, client);
}

function sized(named: NamedValue, size: number): number[] {
  const words = wordsOf(named);
  if (words.length === size) return words;
  throw new BadValue(
    `The size of ${quote(named.name)} is ${size}, but that of its value is ${words.length}.`,
  );
}

function obey(number: number, { target, debug, isPhysical }: TdmNode, client: Connection): void {
  const command = COMMANDS[number];
  switch (command) {
    case 'stop':
    case 'run':
    case 'reset':
      return target[command](client);
    case 'pause':
    case 'step':
    case 'stepLine':
      return debug[command](client);
    case 'reboot':
      if (!isPhysical) return debug.tell({ type: 'reboot' }, client);
      throw new Refusal('robobridge does not restart a real robot. Use its centre button.');
    case 'sleep':
      throw new Refusal('robobridge does not switch a robot off. Stop its program instead.');
    case 'writeFlash':
      throw new Refusal('robobridge never writes a robot’s flash. Connect to a real one directly for that.');
    default:
      throw new Refusal(`There is no command ${number}.`);
  }
}
