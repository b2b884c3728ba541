import * as z from 'zod/mini';
import type { EventDefinition } from '../../aseba/compiler/compile.js';
import { isAesl, parseProgramFile, thymioNodes } from '../../aseba/compiler/program-file.js';
import { parseBlocks } from '../../programs/blocks/file.js';
import { Preference } from '../preferences.js';
import { LANGUAGE_NAMES, type LanguageName, LANGUAGES } from './languages.js';

/** The program in the panel. */
export interface Draft {
  readonly language: LanguageName;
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

const STORED = z.object({
  fileName: z.optional(z.string()),
  source: z.string(),
  events: z.optional(z.array(z.object({ name: z.string(), size: z.number() }))),
  constants: z.optional(z.array(z.tuple([z.string(), z.number()]))),
  origin: z.optional(z.object({ text: z.string(), nodes: z.array(z.number()) })),
  isInFile: z.optional(z.boolean()),
});

export function newDraft(language: LanguageName, source = LANGUAGES[language].empty): Draft {
  return { language, fileName: `program${LANGUAGES[language].ending}`, source, events: [], constants: [] };
}

/** Whether it holds something that was typed, and is nowhere else. */
export const holdsWork = ({ language, source, isInFile }: Draft): boolean =>
  !isInFile &&
  ![LANGUAGES[language].empty, LANGUAGES[language].first].some((text) => text.trim() === source.trim());

/** A tab keeps its own through a reload. A new tab starts from the one that was last changed in any. */
const storesOf = (name: string): Preference[] => [
  new Preference(name, 'sessionStorage'),
  new Preference(name),
];

/** Each language has a draft of its own, so that a change of language loses nothing. */
const STORES = {
  aseba: storesOf('program.v1'),
  python: storesOf('program.python.v1'),
  blocks: storesOf('program.blocks.v1'),
};
const LAST_LANGUAGE = storesOf('program.language');

export function storedDraft(language: LanguageName): Draft {
  const stored = STORED.safeParse(STORES[language].find(({ value }) => value)?.json).data;
  return Object.assign(newDraft(language, LANGUAGES[language].first), stored);
}

export function storeDraft(draft: Draft): void {
  for (const store of STORES[draft.language]) store.json = draft;
}

export const isDraftKept = ({ language }: Draft): boolean => STORES[language].every(({ isKept }) => isKept);

export function storedLanguage(): LanguageName | undefined {
  const stored = LAST_LANGUAGE.find(({ value }) => value)?.value;
  return LANGUAGE_NAMES.find((name) => name === stored);
}

export function storeLanguage(language: LanguageName): void {
  for (const store of LAST_LANGUAGE) store.value = language;
}

/** One for each different Thymio program in the file. Throws an `InputError` if it is no program's file. */
export function draftsIn(text: string, fileName: string): { nodeName: string; draft: Draft }[] {
  const language =
    LANGUAGE_NAMES.find((name) => fileName.toLowerCase().endsWith(LANGUAGES[name].ending)) ?? 'aseba';
  if (language === 'blocks') parseBlocks(text, fileName);
  if (language !== 'aseba') {
    const draft = { ...newDraft(language, text.replace(/\r\n?/g, '\n')), fileName, isInFile: true };
    return [{ nodeName: '', draft }];
  }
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
        language,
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
function toAesl({ source, events, constants }: Draft): string {
  return [
    '<!DOCTYPE aesl-source><network>',
    ...events.map(({ name, size }) => `<event size="${size}" name="${escaped(name)}"/>`),
    ...constants.map(([name, value]) => `<constant value="${value}" name="${escaped(name)}"/>`),
    `<node nodeId="1" name="thymio-II">${escaped(source)}</node></network>\n`,
  ].join('');
}

/** As a file holds it, and as the daemon takes it. */
export const textOf = (draft: Draft): string => (draft.language === 'aseba' ? toAesl(draft) : draft.source);

/** A checksum (FNV-1a), by which any page knows that a robot has this very program. */
export function tagOf(text: string): string {
  const bytes = new TextEncoder().encode(text);
  return bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193) >>> 0, 0x811c9dc5).toString(16);
}

/** The file that was opened, with its other nodes and its blocks of VPL or Blockly, and with the draft's source. */
export function toDownload(draft: Draft): { text: string; hasOldBlocks: boolean } {
  const { source, origin } = draft;
  if (!origin) return { text: textOf(draft), hasOldBlocks: false };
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
