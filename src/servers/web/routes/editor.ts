import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { WorldEditor } from '../../../session/editor.js';
import { Failure, messageOf, Refusal } from '../../../support/errors.js';
import { MEGABYTE } from '../../../support/files.js';
import { quote } from '../../../support/text.js';
import { saveWorld, worldFileText } from '../../../world/edit.js';
import { loadWorld } from '../../../world/load.js';
import { json } from '../replies.js';
import type { Route } from '../router.js';
import { change, get } from './route.js';

/** Room for a world of some ten thousand elements. */
const LARGEST_EDIT = 2 * MEGABYTE;
const EDIT = z.strictObject({ revision: z.number().int(), elements: z.array(z.unknown()) });
const SAVE = z.strictObject({
  name: z
    .string()
    .trim()
    .max(100)
    .regex(/^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u, 'must be a file’s name without a folder, such as "maze.json"'),
  overwrite: z.boolean().default(false),
});

/** Worlds are saved into `folder` and nowhere else. */
export function editorRoutes(editor: WorldEditor, folder: string): Route[] {
  return [
    get(/^\/api\/world\/elements$/, () => {
      const { files, elements } = editor.loaded;
      return json({ revision: editor.revision, file: basename(files.path), elements });
    }),
    get(/^\/api\/world\/file$/, () => ({
      type: 'application/json; charset=utf-8',
      body: worldFileText(editor.loaded),
    })),
    change(
      'PUT',
      /^\/api\/world\/elements$/,
      EDIT,
      ({ revision, elements }) => {
        editor.edit(revision, elements);
        return {
          revision: editor.revision,
          elements: editor.loaded.elements,
          warnings: editor.loaded.warnings,
        };
      },
      LARGEST_EDIT,
    ),
    change('POST', /^\/api\/world\/save$/, SAVE, ({ name, overwrite }) => {
      const path = join(folder, /\.(json|world)$/i.test(name) ? name : `${name}.json`);
      if (existsSync(path) && !isWorld(path))
        throw new Refusal(
          `${quote(basename(path))} exists and is no world, so it is never overwritten. Choose another name.`,
        );
      try {
        mkdirSync(folder, { recursive: true });
        saveWorld(editor.loaded, path, { overwrite });
      } catch (error) {
        if (error instanceof Refusal) throw error;
        const found =
          error instanceof Failure ? error.message : `${folder} cannot be written: ${messageOf(error)}.`;
        throw new Refusal(`${found} Download the world instead.`, 'forbidden');
      }
      return { file: path };
    }),
  ];
}

/** The folder may hold a configuration or a profile too. */
function isWorld(path: string): boolean {
  try {
    loadWorld(path);
    return true;
  } catch {
    return false;
  }
}
