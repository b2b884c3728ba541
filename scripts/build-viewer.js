// Bundles the page into dist/viewer. What the first view does not need, such as the editors, gets files of its own.
import { cpSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const outdir = pathOf('dist/viewer');

rmSync(outdir, { recursive: true, force: true });
cpSync(pathOf('src/viewer/static'), outdir, { recursive: true });
await build({
  entryPoints: { main: pathOf('src/viewer/main.tsx'), page: pathOf('src/viewer/styles/index.css') },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2022',
  minify: true,
  logLevel: 'warning',
});
