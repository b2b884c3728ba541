import { findNodeAtLocation, type Node } from 'jsonc-parser';
import type { JsonDocument } from '../support/json-document.js';
import { round } from '../support/numbers.js';
import { didYouMean, quote } from '../support/text.js';
import {
  type Element,
  ELEMENT_SCHEMAS,
  type ElementType,
  LEGACY_BOX_SCHEMA,
  writtenTypes,
} from './elements.js';

const MOST_ELEMENTS = 50_000;
const MOST_RAILWAYS = 32;

export interface Entry {
  readonly index: number;
  readonly node: Node;
  readonly type: ElementType | undefined;
  /** Undefined if it is faulty. Its name and colour are then still checked, so that one run lists all. */
  readonly element: Element | undefined;
}

/** Checks each element of a world file, and what must be unique among them. Faults go to the document. */
export function readElements(document: JsonDocument): Entry[] {
  const { root } = document;
  const nodes = root.children ?? [];
  if (root.type !== 'array') {
    document.fault(root, 'a world file is a list of elements. Put them between [ and ].');
  } else if (nodes.length > MOST_ELEMENTS) {
    document.fault(root, `${nodes.length} elements are more than the limit of ${MOST_ELEMENTS}.`);
  }
  document.throwIfFaulty();

  const types = writtenTypes();
  const entries = nodes.map((node, index) => {
    const type = readType(document, node, types);
    return { index, node, type, element: type && readElement(document, node, type) };
  });
  const oneTooMany = entries.filter(({ type }) => type === 'railway')[MOST_RAILWAYS];
  if (oneTooMany) {
    document.fault(oneTooMany.node, `more railways than the limit of ${MOST_RAILWAYS}.`);
    throw document.faultList();
  }
  checkOneWorld(document, entries);
  checkRobotNames(document, entries);
  return entries;
}

export function textField(node: Node, field: string): string | undefined {
  const value: unknown = findNodeAtLocation(node, [field])?.value;
  return typeof value === 'string' ? value : undefined;
}

function writtenType(node: Node): string {
  return textField(node, 'type')?.trim().toLowerCase() ?? '';
}

function readType(
  document: JsonDocument,
  node: Node,
  types: Map<string, ElementType>,
): ElementType | undefined {
  const written = textField(node, 'type')?.trim();
  const type = types.get(writtenType(node));
  if (!type) {
    const found =
      written === undefined
        ? 'an element must be an object with a "type".'
        : `unknown element type ${quote(written)}.${didYouMean(written, types.keys())}`;
    document.fault(
      document.locate(node, ['type']),
      `${found} The types are ${[...types.keys()].join(', ')}.`,
    );
  }
  return type;
}

function readElement(document: JsonDocument, node: Node, type: ElementType): Element | undefined {
  const has = (field: string): boolean => findNodeAtLocation(node, [field]) !== undefined;
  if (type === 'box' && (has('l1') || has('l2')) && !has('sizex') && !has('sizey')) {
    return readLegacyBox(document, node);
  }
  const fields = document.read(node, ELEMENT_SCHEMAS[type], writtenType(node), 'warn');
  return fields && ({ ...fields, type, ...(type === 'robot' && { kind: writtenType(node) }) } as Element);
}

function readLegacyBox(document: JsonDocument, node: Node): Element | undefined {
  const box = document.read(node, LEGACY_BOX_SCHEMA, 'box', 'warn');
  if (!box) return undefined;
  const { l1: sizex, l2: sizey, angle, height, mass, color } = box;
  const [x, y] = [round(box.x - sizex / 2, 9), round(box.y - sizey / 2, 9)];
  return { type: 'box', x, y, sizex, sizey, angle, height, mass, color };
}

function checkOneWorld(document: JsonDocument, entries: Entry[]): void {
  const worlds = entries.filter(({ type }) => type === 'world');
  if (worlds.length === 0) {
    const example = '{"type": "world", "width": 100, "height": 100, "color": "white"}';
    document.fault(document.root, `there is no "world" element. Add one, such as ${example}.`);
  }
  for (const { node } of worlds.slice(1)) document.fault(node, 'a second "world" element. Keep only one.');
}

function checkRobotNames(document: JsonDocument, entries: Entry[]): void {
  const taken = new Set<string>();
  for (const { node, type } of entries) {
    const name = textField(node, 'name');
    if (name === undefined || type !== 'robot') continue;
    if (taken.has(name)) {
      const message = `${writtenType(node)}: the name ${quote(name)} is repeated. Give each robot a name of its own.`;
      document.fault(document.locate(node, ['name']), message);
    }
    taken.add(name);
  }
}
