import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { WorldEditor } from '../../../session/editor.js';
import { Failure, messageOf, Refusal } from '../../../support/errors.js';
import { MEGABYTE } from '../../../support/files.js';
import { worldFileText } from '../../../world/edit.js';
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
  const standing = (): object => {
    const { revision, path, isSaved, loaded } = editor;
    return { revision, file: basename(path), saved: isSaved, elements: loaded.elements };
  };
  return [
    get(/^\/api\/world\/elements$/, () => json(standing())),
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
        return { ...standing(), warnings: editor.loaded.warnings };
      },
      LARGEST_EDIT,
    ),
    change('POST', /^\/api\/world\/save$/, SAVE, ({ name, overwrite }) => {
      const path = join(folder, /\.(json|world)$/i.test(name) ? name : `${name}.json`);
      try {
        mkdirSync(folder, { recursive: true });
        return { file: path, kept: editor.save(path, overwrite) };
      } catch (error) {
        if (error instanceof Refusal) throw error;
        const found =
          error instanceof Failure ? error.message : `${folder} cannot be written: ${messageOf(error)}.`;
        throw new Refusal(`${found} Download the world instead.`, 'forbidden');
      }
    }),
  ];
}
