import { parseXml, XmlElement, XmlError, XmlNode, XmlText } from '@rgrove/parse-xml';
import { parseDecimal, quote } from '../../support/text.js';
import { CompileError, positionIn } from './error.js';
import type { Definitions, EventDefinition } from './scope.js';

/** What one Aseba message carries. A Thymio itself sends and keeps only 32. */
export const MOST_EVENT_WORDS = 258;
/** One that does not fit a word is a fault only where the program uses it, as with Aseba's own compiler. */
const GREATEST_CONSTANT = 2 ** 31 - 1;
const LONGEST_REASON = 200;
const CDATA_OPENING = '<![CDATA['.length;

/** The program of one robot in a file. Plain source has neither name nor id. */
export interface ProgramNode {
  readonly name: string;
  readonly id: string;
  readonly source: string;
  /** Where a character of the source lies in the file. */
  readonly offsetInFile: (offset: number) => number;
}

export interface ProgramFile extends Definitions {
  readonly nodes: readonly ProgramNode[];
}

/** Reads the XML that Studio, VPL and Blockly save. Its lines must end in a line feed alone. */
export function parseAesl(text: string): ProgramFile {
  const fault = (reason: string, offset: number): CompileError =>
    new CompileError(reason, positionIn(text, offset));

  function integer(element: XmlElement, attribute: string, least: number, most: number): number {
    const written = element.attributes[attribute];
    const value = parseDecimal(written ?? '');
    if (value !== undefined && Number.isInteger(value) && value >= least && value <= most) return value;
    const found = written === undefined ? 'it has none' : `it is ${quote(written)}`;
    const rule = `The ${attribute} of this <${element.name}> must be a whole number from ${least} to ${most}`;
    throw fault(`${rule}, but ${found}.`, element.start);
  }

  function nameOf(element: XmlElement): string {
    const name = element.attributes.name?.trim();
    if (!name) throw fault(`This <${element.name}> has no name. Give it one.`, element.start);
    return name;
  }

  const network = rootOf(text, fault);
  const events: EventDefinition[] = [];
  const constants = new Map<string, number>();
  const nodes: ProgramNode[] = [];
  for (const child of network.children) {
    if (!(child instanceof XmlElement)) continue;
    if (child.name === 'node') nodes.push(programNode(child, text));
    if (child.name === 'constant')
      constants.set(nameOf(child), integer(child, 'value', -GREATEST_CONSTANT, GREATEST_CONSTANT));
    if (child.name === 'event') {
      const size = 'size' in child.attributes ? integer(child, 'size', 0, MOST_EVENT_WORDS) : 0;
      events.push({ name: nameOf(child), size });
    }
  }
  if (nodes.length === 0)
    throw fault(
      'This file has no <node>, so it holds no program. Save it with a robot connected.',
      network.start,
    );
  return { events, constants, nodes };
}

/** The parser skips a DOCTYPE and knows only XML's five entities, so nothing outside the text is read. */
function rootOf(text: string, fault: (reason: string, offset: number) => CompileError): XmlElement {
  let root: XmlElement | null;
  try {
    root = parseXml(text, { includeOffsets: true, preserveCdata: true, preserveComments: true }).root;
  } catch (error) {
    if (error instanceof RangeError) throw fault('This XML is nested far too deeply.', 0);
    if (!(error instanceof XmlError)) throw error;
    const reason = error.message.replace(/ \(line \d+, column \d+\)\n.*/s, '').slice(0, LONGEST_REASON);
    const hint = reason.startsWith('Invalid character')
      ? 'Remove the control character there.'
      : 'In a program, XML needs &lt; for < and &amp; for &.';
    throw fault(`This is not valid XML: ${reason}. ${hint}`, [...text].slice(0, error.pos).join('').length);
  }
  if (root?.name === 'network') return root;
  const found = `The outermost element is ${quote(root?.name)}, but that of an .aesl file is <network>.`;
  throw fault(`${found} Save the program from Studio, VPL or Blockly as .aesl.`, root?.start ?? 0);
}

/** The source is the node's own text. Elements inside it hold the blocks of VPL and Blockly. */
function programNode(element: XmlElement, file: string): ProgramNode {
  const pieces = element.children.filter((child) => child instanceof XmlText);
  let offsets: number[] | undefined;
  return {
    name: element.attributes.name ?? '',
    id: element.attributes.nodeId ?? '',
    source: pieces.map(({ text }) => text).join(''),
    offsetInFile(offset) {
      offsets ??= pieces.flatMap((piece) => offsetsOf(piece, file));
      return offsets[offset] ?? (offsets.at(-1) ?? element.start) + 1;
    },
  };
}

function offsetsOf({ text, start, type }: XmlText, file: string): number[] {
  const isLiteral = type === XmlNode.TYPE_CDATA;
  const offsets: number[] = [];
  let offset = isLiteral ? start + CDATA_OPENING : start;
  for (const character of text) {
    for (let unit = 0; unit < character.length; unit++) offsets.push(offset);
    offset = !isLiteral && file[offset] === '&' ? file.indexOf(';', offset) + 1 : offset + character.length;
  }
  return offsets;
}
