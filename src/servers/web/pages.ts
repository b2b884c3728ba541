import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { Refusal } from '../../support/errors.js';
import { packagePath } from '../../support/files.js';
import { quote } from '../../support/text.js';
import type { Reply } from './replies.js';
import type { Route } from './router.js';

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

/** The viewer's own files and the modules that it shares with the daemon. No part can be "..". */
const SHARED = 'geometry/pose|support/numbers|support/errors|servers/web/protocol';
const FILES = new RegExp(`^/(viewer(?:/[\\w-]+)+\\.(?:js|css|svg)|(?:${SHARED})\\.js)$`);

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
];
