import type { EventDefinition } from '../../aseba/compiler/compile.js';
import { parseProgramFile, thymioNodes } from '../../aseba/compiler/program-file.js';
import { Preference } from '../preferences.js';

/** The program in the panel. */
export interface Draft {
  readonly fileName: string;
  readonly source: string;
  /** An .aesl file defines these beside its source. */
  readonly events: readonly EventDefinition[];
  readonly constants: readonly (readonly [name: string, value: number])[];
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

/** A tab keeps its own draft through a reload. A new tab starts from the one that was last changed in any. */
const STORES = [new Preference('program.v1', sessionStorage), new Preference('program.v1')];

export function storedDraft(): Draft {
  const text = STORES.find(({ value }) => value)?.value;
  return text ? (JSON.parse(text) as Draft) : FIRST_DRAFT;
}

export function storeDraft(draft: Draft): void {
  for (const store of STORES) store.value = JSON.stringify(draft);
}

/** One for each different Thymio program in the file. Throws an `InputError` if it is no program's file. */
export function draftsIn(text: string, fileName: string): { nodeName: string; draft: Draft }[] {
  const file = parseProgramFile(text, fileName);
  const nodes = new Map(thymioNodes(file).map((node) => [node.source.trim(), node]));
  return [...nodes.values()].map(({ name, id, source }) => ({
    nodeName: `${name} ${id}`.trim(),
    draft: { fileName, source, events: file.events, constants: [...file.constants] },
  }));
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
