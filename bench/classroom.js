// 30 pupils join, save and queue, while two emulated robots drive. The peer is a daemon whose class is empty.
//   node bench/classroom.js [SECONDS]
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker, isMainThread, workerData } from 'node:worker_threads';
import { connect } from '../examples/client.js';
import { startDaemon, verdict } from './daemon.js';

const PUPILS = 30;
const SOLUTION = readFileSync(new URL('../worlds/course/solutions/2-park.py', import.meta.url), 'utf8');
const TASK = { type: 'task', title: 'Wait', seconds: 30, checks: [{ noContact: true }] };

const apiOf = (url, token) => async (method, path, body) => {
  const headers = token && { Authorization: `Bearer ${token}` };
  const response = await fetch(`${url}api/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
};

/** As her page does: it looks and saves every 1.5 s. Every 30 s she is marked, and queues. */
async function attend(url, number) {
  await sleep(100 * number);
  const ask = apiOf(url, (await apiOf(url)('POST', 'join', { name: `Pupil ${number}`, code: 'OWL7' })).token);
  await ask('GET', 'lesson/tasks');
  for (let round = number; ; round++) {
    const work = { task: TASK.title, program: { file: 'program.py', text: `${SOLUTION}# ${round}\n` } };
    const isDone = round % 20 === 0;
    await ask('GET', 'lesson');
    await ask('PUT', 'lesson/programs', work);
    if (isDone) await ask('POST', 'lesson/marks', work);
    if (isDone) await ask('POST', 'lesson/queue', work);
    await sleep(1500);
  }
}

/** The queue stays paused, since it would take the two robots from the clients that time them. */
async function measure(pupils, seconds) {
  const state = mkdtempSync(join(tmpdir(), 'robobridge-'));
  const devices = ['--device', '0=emulated', '--device', '1=emulated'];
  const daemon = await startDaemon(2, [...devices, '--class-code', 'OWL7', '--state-dir', state]);
  const url = /web API: (\S+)/.exec(daemon.log)[1];
  const teacher = apiOf(url);
  const { revision, elements } = await teacher('GET', 'world/elements');
  await teacher('PUT', 'world/elements', { revision, elements: [...elements, TASK] });
  await teacher('POST', 'lesson/tasks');
  // In a thread, so that their requests do not hold up the clients that are timed.
  const browsers = new Worker(new URL(import.meta.url), { workerData: { url, pupils } });

  const [times, end] = [[], performance.now() + 1000 * seconds];
  async function drive(name) {
    const request = await connect(name, daemon.address);
    for (let speed = 5; performance.now() < end; speed = -speed) {
      await sleep(10 + 20 * Math.random());
      const sent = performance.now();
      await request({ cmd: 'setSpeed', leftSpeed: speed, rightSpeed: -speed });
      times.push(performance.now() - sent);
    }
  }
  await Promise.all(['0', '1'].map(drive));
  const [{ rows }, { queue }] = [await teacher('GET', 'lesson/marks'), await teacher('GET', 'lesson')];
  const { events } = await teacher('GET', 'events');
  await browsers.terminate();
  await daemon.stop();
  rmSync(state, { recursive: true });

  times.sort((a, b) => a - b);
  const [median, p99] = [0.5, 0.99].map((share) => times[Math.floor(share * times.length)]);
  const stalls = events.filter(({ reason }) => reason === 'control loop stalled').length;
  console.log(
    `${rows.length} pupils saved, ${rows.filter(({ marks }) => marks).length} were marked, ${queue.pupils.length} queued. ` +
      `A command is answered in ${median.toFixed(2)} ms, 99th percentile ${p99.toFixed(2)} ms. ${stalls} stops for a stall.`,
  );
  return { median, p99 };
}

if (isMainThread) {
  const seconds = Number(process.argv[2] ?? 60);
  const [empty, full] = [await measure(0, seconds), await measure(PUPILS, seconds)];
  const [median, p99] = [full.median / empty.median, full.p99 / empty.p99];
  console.log(`With the class, the median is ${median.toFixed(2)}x (within 1.3x: ${verdict(median <= 1.3)})`);
  console.log(`and the 99th percentile ${p99.toFixed(2)}x (within 5x: ${verdict(p99 <= 5)})`);
  process.exit();
}
await Promise.all(Array.from({ length: workerData.pupils }, (_, number) => attend(workerData.url, number)));
