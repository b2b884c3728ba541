// Bundles the pages. What a first view does not need, such as the editors and the languages, gets files of its own.
import { cpSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const source = (relative) => pathOf(`src/viewer/${relative}`);
const OPTIONS = { bundle: true, target: 'es2022', minify: true, logLevel: 'warning' };

function buildPage(name, staticFolders, entryPoints) {
  const outdir = pathOf(`dist/${name}`);
  rmSync(outdir, { recursive: true, force: true });
  for (const folder of staticFolders) cpSync(source(folder), outdir, { recursive: true });
  return build({ ...OPTIONS, entryPoints, outdir, splitting: true, format: 'esm' });
}

await Promise.all([
  buildPage('viewer', ['static'], { main: source('main.tsx'), page: source('styles/index.css') }),
  buildPage('practice', ['static', 'practice/static'], {
    main: source('practice/main.tsx'),
    worker: source('practice/worker.ts'),
    page: source('practice/practice.css'),
  }),
  // Not every browser takes a module for a service worker.
  build({ ...OPTIONS, entryPoints: [source('practice/offline.ts')], outdir: pathOf('dist/practice') }),
]);
