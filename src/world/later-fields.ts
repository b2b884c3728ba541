// RobWorld and release 0.1.0 pass over fields that they do not know, so people's files may use the names of
// ours for something else. Such a file must still open.
import { extname } from 'node:path';
import { getNodeValue, type Node } from 'jsonc-parser';
import type { z } from 'zod';
import { firstFile } from '../support/files.js';
import type { JsonDocument } from '../support/json-document.js';
import { explainIssue } from '../support/schema.js';
import { quote } from '../support/text.js';
import { ELEMENT_SCHEMAS, type ElementType } from './elements.js';
import type { WorldFiles } from './files.js';

const PROGRAM_EXTENSIONS = ['.aesl', '.aseba', '.txt', '', '.py', '.blocks', '.js', '.mjs', '.cjs'];

const { world, box, robot, railway } = ELEMENT_SCHEMAS;
const OF_BODIES = box.pick({ name: true, marker: true, id: true });
/** What the elements of release 0.1.0 have gained since. */
const LATER_FIELDS: Partial<Record<ElementType, z.ZodObject>> = {
  world: world.pick({ contacts: true }),
  box: OF_BODIES,
  cylinder: OF_BODIES,
  robot: robot.pick({ program: true, asebaPort: true }),
  railway: railway.pick({ id: true }),
};

/** Takes those of them that cannot be used out of a file's elements, each with a warning. */
export class LaterFields {
  readonly #taken = new Set<string>();

  constructor(
    private readonly document: JsonDocument,
    private readonly files: WorldFiles,
  ) {}

  withoutUnusable(element: Node, type: ElementType, subject: string): Node {
    const schema = LATER_FIELDS[type];
    if (!schema) return element;
    const children = element.children?.filter((field) => {
      const [key, value] = field.children ?? [];
      const name = String(key?.value);
      if (!value || !Object.hasOwn(schema.shape, name)) return true;
      const { data, error } = schema.safeParse(
        { [name]: getNodeValue(value) as unknown },
        { reportInput: true },
      );
      const objection = data ? this.#objectionTo(name, data[name]) : error.issues.map(explainIssue)[0];
      if (objection) this.document.warn(value, `${subject}: ${objection} The field is ignored.`);
      return !objection;
    });
    return { ...element, children };
  }

  #objectionTo(name: string, value: unknown): string | undefined {
    if (name === 'program') return this.#objectionToProgram(String(value));
    // Port 0 stands for any free one.
    if (name !== 'marker' && (name !== 'asebaPort' || value === 0)) return undefined;
    const claim = `the ${name} ${quote(value)}`;
    if (this.#taken.has(claim)) return `${claim} is repeated, but each must have its own.`;
    this.#taken.add(claim);
    return undefined;
  }

  #objectionToProgram(written: string): string | undefined {
    if (!PROGRAM_EXTENSIONS.includes(extname(written).toLowerCase()))
      return `the program ${quote(written)} is not named as a program is: .aesl, .py, .blocks or .js.`;
    const path = this.files.locate(written);
    return firstFile([path])
      ? undefined
      : `there is no program ${path}. Its path starts at the world's folder.`;
  }
}
