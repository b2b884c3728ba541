import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { Refusal } from '../../support/errors.js';
import { packagePath } from '../../support/files.js';
import { quote } from '../../support/text.js';
import type { TaskList } from './packed-task.js';
import { json, type Reply } from './replies.js';
import type { Route } from './router.js';
import { change, NO_FIELDS } from './routes/route.js';

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

/** What scripts/build-viewer.js writes. No name can be "..". */
const FILES = /^\/((?:viewer|practice)\/[\w-]+\.(?:js|css|svg))$/;

/** A worker has the policy of its own file, so the page needs no right to compile WebAssembly. */
const WORKER_HEADERS = {
  'Content-Security-Policy': "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'",
};

let course: Promise<Reply> | undefined;

async function courseReply(): Promise<Reply> {
  const { packCourse } = await import('./practice.js');
  return json({ isSite: false, tasks: await packCourse() } satisfies TaskList);
}

async function builtFile(path: string): Promise<Reply> {
  try {
    const body = await readFile(packagePath(`dist/${path}`));
    const headers = path === 'practice/worker.js' ? WORKER_HEADERS : {};
    return { type: `${MEDIA_TYPES[extname(path)]}; charset=utf-8`, body, headers };
  } catch {
    throw new Refusal(
      `The viewer has no file ${quote(path)}. In a checkout, run "npm run build".`,
      'not-found',
    );
  }
}

export const PAGE_ROUTES: readonly Route[] = [
  { method: 'GET', path: /^\/$/, handle: () => builtFile('viewer/index.html') },
  { method: 'GET', path: /^\/practice$/, handle: () => builtFile('practice/index.html') },
  // The page names its files from its own address.
  {
    method: 'GET',
    path: /^\/practice\/$/,
    handle: () => ({ type: 'text/html', body: '', headers: { Refresh: '0; url=../practice' } }),
  },
  { method: 'GET', path: /^\/practice\/tasks\.json$/, handle: () => (course ??= courseReply()) },
  { method: 'GET', path: FILES, handle: builtFile },
  // It changes nothing, and so lets the page try a token.
  change('POST', /^\/api\/token$/, NO_FIELDS, () => undefined),
];
