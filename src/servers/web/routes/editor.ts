import { basename, join } from 'node:path';
import { z } from 'zod';
import type { WorldEditor } from '../../../background/world-editor.js';
import { Refusal } from '../../../support/errors.js';
import { MEGABYTE } from '../../../support/files.js';
import { parseRequest } from '../../../support/schema.js';
import { json, readBody, type Reply } from '../replies.js';
import type { Route } from '../router.js';
import { change, get } from './route.js';

/** Room for a world of some ten thousand elements. */
const LARGEST_EDIT = 2 * MEGABYTE;
const EDIT = z.strictObject({ revision: z.number().int(), elements: z.array(z.unknown()) });
/** A photograph from any phone. */
const LARGEST_GROUND = 32 * MEGABYTE;
const AT_REVISION = z.strictObject({ revision: z.number().int().optional() }).optional();
const FILE_NAME = z
  .string()
  .trim()
  .max(100)
  .regex(/^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u, 'must be a file’s name without a folder, such as "maze.json"');
const SAVE = z.strictObject({ name: FILE_NAME, overwrite: z.boolean().default(false) });
/** By its ending, an upload cannot pass for a world, a program or a configuration. */
const GROUND = z.object({
  name: FILE_NAME.regex(
    /\.(png|jpe?g|gif|bmp|p[gp]m|svgz?)$/i,
    'must end in .png, .jpg, .gif, .bmp, .ppm, .pgm or .svg',
  ),
});

/** Worlds and their grounds are saved into `folder` and nowhere else. */
export function editorRoutes(editor: WorldEditor, folder: string): Route[] {
  function standing(more = {}): Reply {
    const { revision, isSaved: saved, document } = editor;
    const fields = {
      revision,
      file: basename(document.stored.path),
      saved,
      setAside: document.setAside !== undefined,
    };
    // The elements are JSON already, and there may be very many.
    const body = `${JSON.stringify({ ...fields, ...more }).slice(0, -1)},"elements":${document.elements}}\n`;
    return { ...json({}), body };
  }
  const withStanding = (route: Route): Route => ({
    ...route,
    async handle(...request) {
      await route.handle(...request);
      return standing({ warnings: editor.warnings });
    },
  });

  return [
    get(/^\/api\/world\/elements$/, () => standing()),
    get(/^\/api\/world\/file$/, async () => ({ ...json({}), body: await editor.fileText() })),
    ...[
      change(
        'PUT',
        /^\/api\/world\/elements$/,
        EDIT,
        ({ revision, elements }) => editor.edit(revision, elements),
        LARGEST_EDIT,
      ),
      change('POST', /^\/api\/world\/revert$/, AT_REVISION, (body) => editor.revert(body?.revision)),
      change('POST', /^\/api\/world\/restore$/, AT_REVISION, (body) => editor.restore(body?.revision)),
    ].map(withStanding),
    change('POST', /^\/api\/world\/save$/, SAVE, async ({ name, overwrite }) => {
      const path = join(folder, /\.(json|world)$/i.test(name) ? name : `${name}.json`);
      try {
        return { file: path, kept: await editor.save(path, overwrite) };
      } catch (error) {
        if (!(error instanceof Refusal) || error.code !== 'forbidden') throw error;
        throw new Refusal(`${error.message} Download the world instead.`, 'forbidden');
      }
    }),
    {
      method: 'PUT',
      path: /^\/api\/world\/grounds\/([^/]+)$/,
      async handle(parameter, request) {
        const bytes = await readBody(request, LARGEST_GROUND);
        const { name } = parseRequest(GROUND, { name: parameter });
        return json({ ground: await editor.addGround(join(folder, name), bytes) });
      },
    },
  ];
}
