import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { Refusal } from '../../support/errors.js';
import { packagePath } from '../../support/files.js';
import { quote } from '../../support/text.js';
import type { Reply } from './replies.js';
import type { Route } from './router.js';
import { change, NO_FIELDS } from './routes/route.js';

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

/** What scripts/build-viewer.js writes. No name can be "..". */
const FILES = /^\/(viewer\/[\w-]+\.(?:js|css|svg))$/;

async function builtFile(path: string): Promise<Reply> {
  try {
    const body = await readFile(packagePath(`dist/${path}`));
    return { type: `${MEDIA_TYPES[extname(path)]}; charset=utf-8`, body };
  } catch {
    throw new Refusal(
      `The viewer has no file ${quote(path)}. In a checkout, run "npm run build".`,
      'not-found',
    );
  }
}

export const PAGE_ROUTES: readonly Route[] = [
  { method: 'GET', path: /^\/$/, handle: () => builtFile('viewer/index.html') },
  { method: 'GET', path: FILES, handle: builtFile },
  // It changes nothing, and so lets the page try a token.
  change('POST', /^\/api\/token$/, NO_FIELDS, () => undefined),
];
