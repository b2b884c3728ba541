// Films the viewer showing `npm start` into docs/viewer.gif, and keeps one frame as docs/viewer.png.
// It needs a build, chromium and ffmpeg. Run: npm run picture
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startNode } from '../bench/daemon.js';
import { launchChromium } from '../test/browser/chromium.js';

/** It shows this much, up to a little after the second bout that is won. */
const SECONDS = 18;
const FILTERS = [
  'fps=10,scale=900:-1:flags=lanczos,split[frames][sample]',
  '[sample]palettegen=max_colors=96[palette]',
  '[frames][palette]paletteuse=dither=none:diff_mode=rectangle',
];
const MOST_BYTES = 1.5e6;

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
const [, ...start] = JSON.parse(readFileSync('package.json', 'utf8')).scripts.start.split(' ');
const { child, log } = await startNode([...start, '--port', '0', '--web-port', '0', '--no-state'], /web API/);
await page.goto(/web API: (\S+)/.exec(log)[1]);
await page.locator('.row').first().click();
await page.mouse.move(0, 0);

let frames = [];
const devTools = await page.context().newCDPSession(page);
devTools.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
  frames.push({ bytes: Buffer.from(data, 'base64'), time: metadata.timestamp });
  frames = frames.filter(({ time }) => time > metadata.timestamp - SECONDS);
  devTools.send('Page.screencastFrameAck', { sessionId }).catch(() => undefined);
});
await devTools.send('Page.startScreencast', { format: 'png', everyNthFrame: 2 });
for (const hasText of ['wins', 'Start in', 'wins'])
  await page.locator('#headline', { hasText }).waitFor({ timeout: 200_000 });
// The demo soon puts the loser back, so the film ends before the browser has closed.
await sleep(900);
devTools.removeAllListeners('Page.screencastFrame');
await browser.close();
child.kill();

const script = frames.map(({ bytes, time }, at) => {
  writeFileSync(join(folder, `${at}.png`), bytes);
  return `file ${at}.png\nduration ${(frames[at + 1]?.time ?? time) - time}\n`;
});
writeFileSync(join(folder, 'frames.txt'), script.join(''));
const input = ['-f', 'concat', '-i', join(folder, 'frames.txt')];
execFileSync('ffmpeg', [
  '-v',
  'error',
  '-y',
  ...input,
  '-filter_complex',
  FILTERS.join(';'),
  'docs/viewer.gif',
]);
writeFileSync('docs/viewer.png', frames.at(-1).bytes);

const { size } = statSync('docs/viewer.gif');
console.log(`docs/viewer.gif has ${size} bytes, from ${frames.length} frames.`);
if (size > MOST_BYTES) throw new Error(`That is over ${MOST_BYTES}. Film fewer seconds.`);
