import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packCourse } from '../../src/servers/web/practice.js';
import { summarise } from '../../src/session/task/marks.js';
import { playTask, TASK_SEEDS } from '../../src/session/task/play.js';
import { loadWorld } from '../../src/world/load.js';
import { startDaemon } from '../support/daemon.js';
import { afterTest, projectPath, runRobobridge, temporaryFolder } from '../support/processes.js';
import { isInFullView, itInChromium, open, showsText } from './pages.js';

const CHROMEBOOK = { viewport: { width: 1366, height: 657 } };
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };
const solutionOf = (id) => projectPath(`worlds/course/solutions/${id}.py`);

/** A plain web host, with the site under a path. `sent` has the compressed size of each file that it has served. */
async function hostSite(...options) {
  const folder = temporaryFolder();
  const write = async (...args) =>
    assert.equal((await runRobobridge(['site', '--output', folder, ...args])).status, 0);
  await write(...options);
  const sent = new Map();
  const server = createServer((request, response) => {
    const name = /^\/class%205b\/week\/(.*)$/.exec(request.url)?.[1];
    const path = join(folder, name || 'index.html');
    if (name === undefined || !existsSync(path)) return void response.writeHead(404).end();
    const body = gzipSync(readFileSync(path));
    sent.set(name, body.length);
    response.writeHead(200, {
      'Content-Type': TYPES[extname(path)] ?? 'text/plain',
      'Content-Encoding': 'gzip',
    });
    response.end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  afterTest(close);
  return { url: `http://127.0.0.1:${server.address().port}/class%205b/week/`, folder, sent, write, close };
}

async function openPractice(url, options = {}) {
  const page = await open(url, { ...CHROMEBOOK, serviceWorkers: 'block', ...options });
  await page.locator('#watched').waitFor();
  return page;
}

async function type(page, text) {
  await page.locator('#code .cm-content').press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

async function openTask(page, title) {
  await page.locator('nav').getByRole('button', { name: title }).click();
  await showsText(page, '#task h2', title);
}

const pick = (page, file) => page.setInputFiles('input[type=file]', file);
const fileOf = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
const timeOf = async (page) => parseFloat(await page.locator('#time').textContent());

describe('the practice page', () => {
  it('runs, pauses, steps and resets, and leaves the daemon’s arena alone', async () => {
    const daemon = await startDaemon(['--world', 'room.json']);
    const poses = async () => (await daemon.state()).robots.map(({ pos }) => pos);
    const before = await poses();
    const page = await openPractice(`${daemon.url}/practice/`);
    await type(page, 'import robot\nprint("off we go")\nrobot.drive(-2, 2)\nrobot.wait(100)');
    await page.click('#step-arena');
    await showsText(page, '#time', '0.1 s');
    await showsText(page, '#output', 'off we go');
    await showsText(page, '.cm-line.running', 'robot.wait');
    await page.click('#step-arena');
    await showsText(page, '#time', '0.2 s');

    await page.click('#run-arena');
    await showsText(page, '#time', /^[1-9]/);
    await page.click('#pause-arena');
    await page.locator('#run-arena').waitFor();
    await page.waitForTimeout(1000);
    const paused = await timeOf(page);
    await page.waitForTimeout(500);
    assert.equal(await timeOf(page), paused);
    assert.ok(paused < 45);

    await page.click('#reset-arena');
    await showsText(page, '#time', /^0\.0 s/);
    assert.deepEqual(await poses(), before);
    assert.deepEqual(
      page.requested.filter(({ pathname }) => !pathname.startsWith('/practice')),
      [],
    );
    const policyOf = async (path) => (await daemon.api('GET', path)).headers.get('content-security-policy');
    assert.doesNotMatch(await policyOf('/practice'), /eval/);
  });

  it('says which check failed and when, and passes only a program that passes every seed', async () => {
    const page = await openPractice((await hostSite()).url);
    await openTask(page, 'Park');
    await page.selectOption('#speed', { label: 'Max' });
    await page.click('#run-arena');
    const { world } = loadWorld('course/2-park');
    const { time } = (await playTask(world, world.task.starter, 1)).checks[1];
    const after = time.toLocaleString('en', { minimumFractionDigits: 1, maximumFractionDigits: 1 });
    await showsText(page, '[data-status=failed]', `After ${after} s: The robot touched the arena’s wall.`);
    await showsText(page, '#verdict', '0 of 5 trials passed');
    assert.equal(await page.locator('nav .passed').count(), 0);

    await pick(page, solutionOf('2-park'));
    await page.locator('#verdict .callout').waitFor({ state: 'detached' });
    await page.click('#try-all');
    await showsText(page, '#verdict', 'All 5 trials passed');
    assert.equal(await page.locator('[data-status=passed]').count(), 2);
    await page.reload();
    await showsText(page, 'nav .passed', '2');
  });

  it('shows faults at their line, and runs blocks and Aseba too', async () => {
    const page = await openPractice((await hostSite()).url);
    await type(page, 'import robot\nif True\n  pass');
    await showsText(page, '#fault', 'Line 2');
    await type(page, 'import robot\n\nx = 1 / 0');
    await page.click('#run-arena');
    await showsText(page, '#fault', /has ended.*line 3/);
    await page.selectOption('#speed', { label: 'Max' });
    for (const [language, seconds] of [
      ['Blocks', /^[2-9]\.\d s/],
      ['Aseba', /^45\.0 s/],
    ]) {
      await page.locator('#languages').getByText(language).click();
      await page.locator('#verdict .callout').waitFor({ state: 'detached' });
      await page.click('#run-arena');
      await showsText(page, '#verdict', '0 of 5');
      await showsText(page, '#time', seconds);
      assert.equal(await page.locator('#fault').textContent(), '');
    }
  });

  it('gets the marks of grade, even where the last bit decides a bout', async () => {
    const page = await openPractice((await hostSite()).url);
    const course = await packCourse();
    // It fails late in the bout, with all that it has sensed in its message, which goes into the note.
    const telling = join(temporaryFolder(), 'telling.py');
    const sumo = readFileSync(solutionOf('8-sumo'), 'utf8');
    const loop = 'total = 0\nwhile robot.time() < 45:\n    total += sum(robot.proximity())';
    writeFileSync(telling, `${sumo.replace('while True:', loop)}raise ValueError(total)\n`);
    for (const [id, file, expected] of [
      ['8-sumo', telling, /\d{5}/],
      ['6-forest', solutionOf('6-forest'), /^$/],
      ['7-delivery', solutionOf('5-line'), /^Seed 1/],
    ]) {
      const program = { file: 'program.py', text: readFileSync(file, 'utf8') };
      const calls = [
        ['open', course.find((task) => task.id === id)],
        ...TASK_SEEDS.map((seed) => ['mark', program, seed]),
      ];
      const [, ...there] = await page.evaluate(async (calls) => {
        globalThis.worker ??= new Worker('practice/worker.js', { type: 'module' });
        const answers = [];
        for (const [method, ...values] of calls) {
          globalThis.worker.postMessage({ method, values });
          answers.push((await new Promise((resolve) => (globalThis.worker.onmessage = resolve))).data.result);
        }
        return answers;
      }, calls);
      const { seeds, passed, points, note } = summarise(there);
      const { stdout } = await runRobobridge(['grade', '--world', `course/${id}`, file]);
      assert.equal(
        stdout.split('\n')[1].replaceAll('"', ''),
        [basename(file), seeds, passed, points, note].join(),
      );
      assert.match(note, expected);
    }
  });

  it('keeps a draft for each task and language, and opens those of version 1', async () => {
    const page = await openPractice((await hostSite()).url);
    const stored = JSON.parse(
      readFileSync(projectPath('test/viewer/fixtures/practice-version-1.json'), 'utf8'),
    );
    await page.evaluate((entries) => Object.assign(localStorage, entries), stored);
    await page.reload();
    await showsText(page, '#task h2', 'Park');
    await showsText(page, '#code', 'motor.left.target = SPEED');
    await showsText(page, 'nav .passed', '1');
    await page.click('#step-arena');
    await showsText(page, '#time', '0.1 s');
    await page.locator('#languages').getByText('Python').click();
    await showsText(page, '#code', '# parked');
    await openTask(page, 'Drive a square');
    await type(page, '# my square');
    await page.reload();
    await showsText(page, '#code', '# my square');
    await openTask(page, 'Park');
    await showsText(page, '#code', '# parked');
    await page.click('#start-again');
    await page.getByText('Keep mine').click();
    await showsText(page, '#code', '# parked');
  });

  itInChromium('saves one file that grade marks, and opens it with its task in another browser', async () => {
    const { url } = await hostSite();
    const page = await openPractice(url);
    await openTask(page, 'Park');
    await type(page, `# mine\n${readFileSync(solutionOf('2-park'), 'utf8')}`);
    await page.fill('#pupil', 'Zoé');
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save-file')]);
    const file = join(temporaryFolder(), 'handed-in.robobridge');
    await download.saveAs(file);
    const { stdout } = await runRobobridge(['grade', '--world', 'course/2-park', file]);
    assert.match(stdout, /^handed-in.robobridge,5,5,3,/m);

    const other = await openPractice(url);
    await pick(other, file);
    await showsText(other, '#task h2', 'Park');
    await showsText(other, '#code', '# mine');
    assert.equal(await other.inputValue('#pupil'), 'Zoé');
    await pick(other, fileOf('cut.robobridge', readFileSync(file, 'utf8').slice(0, 99)));
    await showsText(other, '#notices', 'could not be opened');
    await pick(other, fileOf('other.py', '# not mine'));
    await other.getByText('Keep mine').click();
    await showsText(other, '#code', '# mine');
  });

  it('speaks the browser’s language or the chosen one, fetches no other, and loads under 1 MB', async () => {
    const { url, folder, sent } = await hostSite();
    const page = await openPractice(url, { locale: 'fr-CH' });
    await showsText(page, '#task h2', 'Trace un carré');
    await showsText(page, '#run-arena', 'Lancer');
    // Faults of programs are recognised by their English wording, so that one catalogue comes too.
    const hasFaults = (name) => readFileSync(join(folder, name), 'utf8').includes('python.missing-colon');
    const others = [...sent.keys()].filter((name) => /\/(en|de|es|blocks-editor)-/.test(name));
    assert.deepEqual(others.map(hasFaults), [true], others.join());
    const bytes = [...sent.values()].reduce((sum, size) => sum + size);
    assert.ok(bytes > 100_000 && bytes < 1_000_000, `${bytes} bytes`);
    await page.selectOption('.locale', 'de');
    await showsText(page, '#run-arena', 'Starten');
    assert.equal(await page.getAttribute('html', 'lang'), 'de');
  });

  itInChromium('takes new homework at once, and then works offline, in languages never opened', async () => {
    const { url, folder, write, close } = await hostSite();
    const page = await openPractice(url, { serviceWorkers: 'allow' });
    await showsText(page, '#offline', 'Works offline');
    await write('--world', 'line.json');
    await page.reload();
    await showsText(page, '#task h2', 'line');
    const { version } = JSON.parse(
      /\{.*\}/.exec(readFileSync(join(folder, 'practice-offline.js'), 'utf8'))[0],
    );
    await page.evaluate(async (version) => {
      await (await navigator.serviceWorker.ready).update();
      while (!(await caches.keys())[0].endsWith(version))
        await new Promise((resolve) => setTimeout(resolve, 50));
    }, version);

    close();
    await page.selectOption('.locale', 'es');
    await showsText(page, '#result', 'Aquí no se puntúa nada');
    await page.locator('.blocklyBlockCanvas').first().waitFor({ state: 'attached' });
    await page.click('#step-arena');
    await showsText(page, '#time', '0,1 s');
  });

  itInChromium('has its buttons in view on a Chromebook and a tablet, in German', async () => {
    const page = await openPractice((await hostSite()).url, { locale: 'de', hasTouch: true });
    for (const viewport of [CHROMEBOOK.viewport, { width: 1024, height: 700 }, { width: 768, height: 950 }]) {
      await page.setViewportSize(viewport);
      for (const selector of [
        '#run-arena',
        '#speed',
        '#time',
        '#try-all',
        '#save-file',
        '.locale',
        '#checks',
      ])
        assert.ok(await isInFullView(page, selector), `${selector} at ${viewport.width}`);
    }
  });
});
