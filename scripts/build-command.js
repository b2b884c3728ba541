// Joins the command's modules into one file. Loading them one by one took over half of its start.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build } from 'esbuild';

const { imports, dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
/** Small packages, and those of many files that every command loads. */
const INCLUDED = ['zod', 'yargs', 'jsonc-parser', 'color-name'];
const external = Object.keys({ ...imports, ...dependencies, ...optionalDependencies }).filter(
  (name) => !INCLUDED.includes(name),
);

/** Each of our modules keeps its own address, by which it finds its workers and files. */
const ownAddresses = {
  name: 'own-addresses',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (relative('dist', path).startsWith('..')) return undefined;
      const text = readFileSync(path, 'utf8');
      for (const [, name] of text.matchAll(/^import \w.* from '(.*)'/gm))
        assert(
          !external.includes(name),
          `${path}: require() would not give the default export of ${name}. Include it.`,
        );
      const address = `new URL(${JSON.stringify(`./${relative('dist/cli', path)}`)}, bundleUrl).href`;
      return { contents: text.replaceAll('import.meta.url', address) };
    }),
};

await build({
  entryPoints: ['dist/cli/main.js'],
  outfile: 'dist/cli/bundle.js',
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
  // So that a package is still loaded only with the module that needs it, which an `import` statement would not be.
  format: 'cjs',
  banner: {
    js: `import { createRequire } from 'node:module';
const bundleUrl = import.meta.url, require = createRequire(bundleUrl);`,
  },
  define: { 'import.meta.url': 'bundleUrl' },
  external,
  plugins: [ownAddresses],
  // Only yargs has another use of it, for configuration files of its own kind.
  logOverride: { 'empty-import-meta': 'silent' },
  logLevel: 'warning',
});
