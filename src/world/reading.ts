import type { Point } from '../geometry/pose.js';
import type { Rgba } from '../support/color.js';
import type { JsonDocument } from '../support/json-document.js';
import type { WorldFiles } from './files.js';
import { Identities } from './identity.js';
import type { LaterFields } from './later-fields.js';
import { resolveColors, type ResolvedColor } from './palette.js';
import { type Entry, readElements } from './read-elements.js';

/** A world file while it is read: its checked elements, with their colours and ids. */
export class Reading {
  readonly entries: Entry[];
  readonly colors: Map<Entry, ResolvedColor>;
  readonly ids: Identities;

  constructor(
    readonly document: JsonDocument,
    readonly files: WorldFiles,
    laterFields?: LaterFields,
  ) {
    this.entries = readElements(document, laterFields);
    this.colors = resolveColors(document, this.entries);
    this.ids = new Identities(document, this.entries);
  }

  /** Black stands in for one that is not defined, which is a fault already. */
  colorOf(entry: Entry): Rgba {
    return this.colors.get(entry)?.rgba ?? [0, 0, 0, 255];
  }
}

/** A file places a box by its lower left corner, before it is turned about its centre. */
export function centreOfBox(box: Point & { sizex: number; sizey: number }): Point {
  return { x: box.x + box.sizex / 2, y: box.y + box.sizey / 2 };
}
