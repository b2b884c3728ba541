// What a frame of the viewer costs the daemon and the browser. Run: npx tsx bench/viewer.js [ROBOTS]
import { setTimeout as sleep } from 'node:timers/promises';
import { Bridge } from '../src/bridge/bridge.js';
import { DEFAULT_SETTINGS } from '../src/bridge/settings.js';
import { Access } from '../src/servers/access.js';
import { startWebServer } from '../src/servers/web/server.js';
import { systemClock as clock } from '../src/support/clock.js';
import { round } from '../src/support/numbers.js';
import { launchChromium } from '../test/browser/chromium.js';
import { epuck, thymio, worldOf } from '../test/support/worlds.js';

const SECONDS = 10;
const SPACING = 20;
const robots = Number(process.argv[2] ?? 1000);
const columns = Math.ceil(Math.sqrt(robots));
const side = SPACING * (columns + 1);

const elements = Array.from({ length: robots }, (_, index) => {
  const [x, y] = [index % columns, Math.floor(index / columns)].map((place) => SPACING * (place + 1));
  return (index % 2 ? epuck : thymio)(`r${index}`, x, y, 37 * index);
});
const log = { error: console.error, warn: console.error, info() {}, debug() {} };
const bridge = new Bridge(worldOf(elements, { width: side, height: side }), {
  ...DEFAULT_SETTINGS,
  clock,
  log,
});
for (const { name } of elements) {
  bridge.take(name, { label: 'benchmark', kind: 'console' }).setSpeed({ left: 6, right: 9 });
}
const stop = bridge.run();

// The stream does all of its work in its timers.
const frameSeconds = [];
const timed = (action) => () => {
  const began = clock.now();
  action();
  frameSeconds.push(clock.now() - began);
};
const server = await startWebServer({
  source: bridge,
  controls: bridge,
  host: '127.0.0.1',
  port: 0,
  access: new Access(),
  clock: { now: clock.now, after: (seconds, action) => clock.after(seconds, timed(action)) },
  log,
});

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
await page.goto(`http://127.0.0.1:${server.port}/`);
await sleep(3000);

const devTools = await page.context().newCDPSession(page);
await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
const processes = await browser.newBrowserCDPSession();
async function browserSeconds() {
  const { processInfo } = await processes.send('SystemInfo.getProcessInfo');
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}
const secondsBefore = await browserSeconds();
frameSeconds.length = 0;
const drawings = await page.evaluate(`(async () => {
  let count = 0;
  for (const end = performance.now() + ${SECONDS * 1000}; performance.now() < end; count++) {
    await new Promise(requestAnimationFrame);
  }
  return count;
})()`);
const secondsSpent = (await browserSeconds()) - secondsBefore;
const { metrics } = await devTools.send('Performance.getMetrics');
const perDrawing = (name) =>
  round((1000 * metrics.find((metric) => metric.name === name).value) / drawings, 2);

console.log(
  JSON.stringify({
    robots,
    frameBytes: JSON.stringify(bridge.state()).length,
    framesPerSecond: round(frameSeconds.length / SECONDS, 1),
    daemonMedianMsPerFrame: round(1000 * frameSeconds.toSorted((a, b) => a - b)[frameSeconds.length >> 1], 2),
    drawingsPerSecond: round(drawings / SECONDS, 1),
    scriptMsPerDrawing: perDrawing('ScriptDuration'),
    mainThreadMsPerDrawing: perDrawing('TaskDuration'),
    browserMsPerDrawing: round((1000 * secondsSpent) / drawings, 2),
  }),
);
await browser.close();
await server.close();
stop();
