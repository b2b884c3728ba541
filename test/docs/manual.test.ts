import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { OPTION_NAMES } from '../../src/daemon/config/options.js';
import { projectPath, runRobobridge } from '../support/processes.js';
import { PAGES } from './pages.js';

const MOST_WORDS = 26_000;

const pageAt = (path) => PAGES.find((page) => page.path === path);
const matchesOf = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const missingFrom = (path, texts) => texts.filter((text) => !pageAt(path).text.includes(text));

function sourceUnder(folder) {
  return readdirSync(projectPath(folder), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => readFileSync(projectPath(`${folder}/${name}`), 'utf8'))
    .join('\n');
}

/** As GitHub makes them. */
function anchorsOf({ prose }) {
  return matchesOf(prose, /^#+ (.*)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf({ path, prose }) {
  return matchesOf(prose, /\]\((?!https?:)([^)]+)\)/g).map((link) => {
    const [file, anchor] = link.split('#');
    return { from: path, to: file ? join(dirname(path), file) : path, anchor };
  });
}

describe('the manual', () => {
  it('has no link that leads nowhere', () => {
    const isBroken = ({ to, anchor }) =>
      !existsSync(projectPath(to)) || (anchor !== undefined && !anchorsOf(pageAt(to)).includes(anchor));
    assert.deepEqual(PAGES.flatMap(linksOf).filter(isBroken), []);
  });

  it('has every page in the README', () => {
    const listed = ['README.md', ...linksOf(pageAt('README.md')).map(({ to }) => to)];
    assert.deepEqual(
      PAGES.map(({ path }) => path).filter((path) => !listed.includes(path)),
      [],
    );
  });

  it('has the pages that messages name', () => {
    const named = matchesOf(sourceUnder('src'), /\b(docs\/[\w/-]+\.md)/g);
    assert.deepEqual(
      named.filter((path) => !pageAt(path)),
      [],
    );
  });

  it('has every option of the daemon', () => {
    const options = OPTION_NAMES.map((name) => `\`--${name}\``);
    assert.deepEqual(missingFrom('docs/reference/commands.md', options), []);
  });

  it('has every command, and shows no other', async () => {
    const { stdout } = await runRobobridge(['--help']);
    const commands = matchesOf(/Commands:[^]*?\n\n/.exec(stdout)[0], /^ +robobridge ([a-z][a-z-]+)/gm);
    assert.ok(commands.includes('install-service'));
    const quoted = commands.map((name) => `\`${name}\``);
    assert.deepEqual(missingFrom('docs/reference/commands.md', quoted), []);

    const shown = PAGES.flatMap(({ prose, blocks }) => [
      ...matchesOf(prose, /`robobridge\s([a-z][a-z-]+)/g),
      ...blocks.flatMap(({ code }) => matchesOf(code, /^(?:\$ |sudo )?robobridge ([a-z][a-z-]+)/gm)),
    ]);
    assert.deepEqual(
      shown.filter((name) => !commands.includes(name)),
      [],
    );
  });

  it('has every route of the web API, and no other', () => {
    const patterns = matchesOf(sourceUnder('src'), /\/(\^\\\/(?:api|metrics)\S*\$)\//g);
    const endings = matchesOf(
      sourceUnder('src/servers'),
      /(?:robotChange\('\w+', '[A-Z]+', |\binput\()'([a-z/]+)'/g,
    );
    const ofRobots = endings.map((ending) => `^/api/robots/[^/]+/${ending}$`);
    const routes = [...patterns, ...ofRobots, '^/api/stream$'].map((pattern) => new RegExp(pattern));
    const paths = matchesOf(
      pageAt('docs/reference/web-api.md').prose,
      /`(?:[A-Z]+ )?(\/(?:api|metrics)[^`]*)`/g,
    ).map((path) => path.replace('INDEX', '0'));
    assert.deepEqual(
      routes.filter((route) => !paths.some((path) => route.test(path))),
      [],
    );
    assert.deepEqual(
      paths.filter((path) => !routes.some((route) => route.test(path))),
      [],
    );
  });

  it('names only scripts that the package has', () => {
    const { scripts } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
    const named = PAGES.flatMap(({ text }) => matchesOf(text, /`(?:npm run |(?=bench:))([a-z][a-z:-]+)/g));
    assert.deepEqual(
      named.filter((name) => !(name in scripts)),
      [],
    );
  });

  it(`has at most ${MOST_WORDS} words`, () => {
    // The bars and rules of tables are no words.
    const words = PAGES.flatMap(({ text }) => text.split(/\s+/)).filter(
      (word) => !/^[|-]*$/.test(word),
    ).length;
    assert.ok(words <= MOST_WORDS, `It has ${words}.`);
  });
});
