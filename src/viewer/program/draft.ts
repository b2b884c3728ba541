import type { EventDefinition } from '../../aseba/compiler/compile.js';
import { isAesl, parseProgramFile, thymioNodes } from '../../aseba/compiler/program-file.js';
import { Preference } from '../preferences.js';

/** The program in the panel. */
export interface Draft {
  readonly fileName: string;
  readonly source: string;
  /** An .aesl file defines these beside its source. */
  readonly events: readonly EventDefinition[];
  readonly constants: readonly (readonly [name: string, value: number])[];
  /** The .aesl file as it was opened, with the places among its nodes of those that have this program. */
  readonly origin?: { readonly text: string; readonly nodes: readonly number[] };
  /** It is as it was opened or downloaded, so nothing is lost with it. The first release lacks this. */
  readonly isInFile?: boolean;
}

export const FIRST_DRAFT: Draft = {
  fileName: 'program.aesl',
  source: `# Drive ahead, and turn away from obstacles.
onevent prox
  if prox.horizontal[2] > 1000 then
    motor.left.target = -200
    motor.right.target = 200
    call leds.top(32, 0, 0)
  else
    motor.left.target = 200
    motor.right.target = 200
    call leds.top(0, 32, 0)
  end
`,
  events: [],
  constants: [],
};

export const EMPTY_DRAFT: Draft = { ...FIRST_DRAFT, source: '' };

/** Whether it holds something that was typed, and is nowhere else. */
export const holdsWork = ({ source, isInFile }: Draft): boolean =>
  !isInFile && source.trim() !== '' && source !== FIRST_DRAFT.source;

/** A tab keeps its own draft through a reload. A new tab starts from the one that was last changed in any. */
const STORES = [new Preference('program.v1', 'sessionStorage'), new Preference('program.v1')];

export function storedDraft(): Draft {
  return { ...FIRST_DRAFT, ...(STORES.find(({ value }) => value)?.json as Draft | undefined) };
}

export function storeDraft(draft: Draft): void {
  for (const store of STORES) store.json = draft;
}

export const isDraftKept = (): boolean => STORES.every(({ isKept }) => isKept);

/** One for each different Thymio program in the file. Throws an `InputError` if it is no program's file. */
export function draftsIn(text: string, fileName: string): { nodeName: string; draft: Draft }[] {
  const file = parseProgramFile(text, fileName);
  const nodes = new Map(thymioNodes(file).map((node) => [node.source.trim(), node]));
  return [...nodes.values()].map(({ name, id, source }) => {
    const places = file.nodes.flatMap((node, at) =>
      node.name === name && node.source.trim() === source.trim() ? at : [],
    );
    const origin = isAesl(text) ? { text, nodes: places } : undefined;
    return {
      nodeName: `${name} ${id}`.trim(),
      draft: {
        fileName,
        source,
        events: file.events,
        constants: [...file.constants],
        origin,
        isInFile: true,
      },
    };
  });
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const escaped = (text: string): string => text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? '');

/** As Aseba Studio opens it. The source begins on the first line, so that its lines are the file's. */
export function toAesl({ source, events, constants }: Draft): string {
  return [
    '<!DOCTYPE aesl-source><network>',
    ...events.map(({ name, size }) => `<event size="${size}" name="${escaped(name)}"/>`),
    ...constants.map(([name, value]) => `<constant value="${value}" name="${escaped(name)}"/>`),
    `<node nodeId="1" name="thymio-II">${escaped(source)}</node></network>\n`,
  ].join('');
}

/** A checksum (FNV-1a), by which any page knows that a robot has this very program. */
export function tagOf(draft: Draft): string {
  const bytes = new TextEncoder().encode(toAesl(draft));
  return bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193) >>> 0, 0x811c9dc5).toString(16);
}

/** The file that was opened, with its other nodes and its blocks of VPL or Blockly, and with the draft's source. */
export function toDownload(draft: Draft): { text: string; hasOldBlocks: boolean } {
  const { source, origin } = draft;
  if (!origin) return { text: toAesl(draft), hasOldBlocks: false };
  const file = new DOMParser().parseFromString(origin.text, 'text/xml');
  const nodes = [...file.querySelectorAll(':root > node')].filter((_, at) => origin.nodes.includes(at));
  const sourceIn = (node: Element): Text[] => [...node.childNodes].filter((child) => child instanceof Text);
  const isUnchanged = (node: Element): boolean =>
    sourceIn(node)
      .map(({ data }) => data)
      .join('') === source;
  if (nodes.some(isUnchanged)) return { text: origin.text, hasOldBlocks: false };
  for (const node of nodes) {
    for (const piece of sourceIn(node)) piece.remove();
    node.prepend(source);
  }
  const hasOldBlocks = nodes.some((node) => node.querySelector('toolsPlugins > *'));
  return { text: new XMLSerializer().serializeToString(file), hasOldBlocks };
}
