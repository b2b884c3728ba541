// What the practice page weighs, and how much faster than real time it runs in Chromium. Run: npx tsx bench/practice.js
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { launchChromium } from '../test/browser/chromium.js';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };
const TASKS = ['1-square', '5-line', '8-sumo'];

const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
execFileSync(process.execPath, ['bin/robobridge.js', 'site', '--output', folder]);
const sizes = new Map();
const server = createServer(({ url }, response) => {
  const path = join(folder, url === '/' ? 'index.html' : url);
  if (!existsSync(path)) return void response.writeHead(404).end();
  const body = readFileSync(path);
  sizes.set(url, gzipSync(body).length);
  response.writeHead(200, { 'Content-Type': TYPES[extname(path)] ?? 'text/plain' }).end(body);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const kilobytes = () => Math.round([...sizes.values()].reduce((sum, size) => sum + size) / 1000);

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, serviceWorkers: 'block' });
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.locator('#watched').waitFor();
  console.log(`The page: ${kilobytes()} kB with gzip`);
  await page.selectOption('#speed', { label: 'Max' });
  for (const id of TASKS) {
    await page.locator('nav').getByText(id[0]).click();
    await page.setInputFiles('input[type=file]', `worlds/course/solutions/${id}.py`);
    // So that the marks are made, and Python is loaded, before the clock starts.
    await page.locator('.cm-line').nth(3).waitFor();
    await page.waitForTimeout(1500);
    await page.click('#try-all');
    await page.locator('#verdict [data-tone=good]').waitFor({ timeout: 120_000 });
    const speed = await page.evaluate(`(async () => {
      const began = performance.now();
      document.querySelector('#run-arena').click();
      do await new Promise((resolve) => setTimeout(resolve, 10));
      while (document.querySelector('#pause-arena'));
      return (1000 * parseFloat(document.querySelector('#time').textContent)) / (performance.now() - began);
    })()`);
    console.log(`${id}: ${Math.round(speed)} times real time, while it is drawn`);
  }
  console.log(`With Python: ${kilobytes()} kB`);
} finally {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
}
