import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../examples/client.js';
import {
  OVERHEAD_CAMERA,
  percentile,
  robotOptions,
  TABLE,
  thymios,
} from '../../test/peers/overhead-camera.js';
import { ROBOBRIDGE } from '../../test/support/processes.js';
import { worldText } from '../../test/support/worlds.js';
import { startNode, verdict, watch } from '../daemon.js';
import { scratchFolder } from './scratch.js';

const ROBOTS = 20;
const RATE = 30;

/** Plays a film of twenty moving markers to and fro, since drawing them live would take a core. */
async function serveFilm(folder) {
  const video = join(folder, 'film.avi');
  execFileSync(OVERHEAD_CAMERA, ['--video', video, '--seconds', '3', ...robotOptions(ROBOTS)]);
  execFileSync('ffmpeg', ['-v', 'error', '-i', video, '-c', 'copy', join(folder, '%03d.jpg')]);
  const names = readdirSync(folder).filter((name) => name.endsWith('.jpg'));
  const frames = [...names, ...names.slice(1, -1).reverse()].map((name) => readFileSync(join(folder, name)));
  const server = createServer(async (_, response) => {
    response.setHeader('Content-Type', 'multipart/x-mixed-replace; boundary=frame');
    for (let count = 0, start = performance.now(); !response.destroyed; count++) {
      const jpeg = frames[count % frames.length];
      const head = `--frame\r\nContent-Type: image/jpeg\r\nContent-Length: ${jpeg.length}\r\n\r\n`;
      response.write(Buffer.concat([Buffer.from(head), jpeg, Buffer.from('\r\n')]));
      await sleep(start + ((count + 1) * 1000) / RATE - performance.now());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}

/** Milliseconds from a speed to the answer that follows it. The daemons take turns, so that both meet the same load. */
async function timeCommands(daemons, seconds) {
  const requests = await Promise.all(daemons.map(({ address }) => connect('R0', address)));
  const times = daemons.map(() => []);
  for (let round = 0, end = performance.now() + 1000 * seconds; performance.now() < end; round++) {
    for (const [index, request] of requests.entries()) {
      await sleep(2 + 6 * Math.random());
      const sent = performance.now();
      await request({ cmd: 'setSpeed', leftSpeed: round % 2, rightSpeed: 0 });
      times[index].push(performance.now() - sent);
    }
  }
  return times.map((list) => [0.5, 0.99].map((share) => percentile(list, share).toFixed(2)).join(' / '));
}

async function startWith(world, cameraArgs) {
  const devices = thymios(ROBOTS).flatMap(({ name }) => ['--device', `${name}=emulated`]);
  const args = [
    ROBOBRIDGE,
    '--world',
    world,
    '--port',
    '0',
    '--web-port',
    '0',
    '--no-state',
    ...devices,
    ...cameraArgs,
  ];
  const { child, log } = await startNode(args, /web API/);
  const state = async () => (await fetch(`${/web API: (\S+)/.exec(log)[1]}api/state`)).json();
  return { child, state, address: /RobWorld clients: (\S+)/.exec(log)[1] };
}

function childrenOf({ pid }) {
  const lists = readdirSync(`/proc/${pid}/task`).map((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`),
  );
  return lists
    .join('')
    .match(/\d+/g)
    .map((child) => ({ pid: Number(child) }));
}

export async function measureLoad(seconds) {
  const folder = scratchFolder();
  const world = join(folder, 'world.json');
  writeFileSync(world, worldText(thymios(ROBOTS), TABLE));
  const tracking = await startWith(world, ['--camera', await serveFilm(folder), '--camera-height', '180']);
  const plain = await startWith(world, []);
  await sleep(10_000);

  const processes = [tracking, plain, ...childrenOf(tracking.child).map((child) => ({ ...tracking, child }))];
  const [daemon, without, ...ffmpegs] = await Promise.all(processes.map((one) => watch(one, seconds / 2)));
  const ffmpeg = { core: ffmpegs.reduce((sum, { core }) => sum + core, 0) };
  const [latency, latencyWithout] = await timeCommands([tracking, plain], seconds / 2);
  const later = await watch(tracking, 1);
  const { camera } = await tracking.state();
  for (const { child } of [tracking, plain]) child.kill();

  const percent = (core) => `${(100 * core).toFixed(0)}%`;
  const seen = camera.markers.filter(({ role, corners }) => role === 'robot' && corners).length;
  const total = daemon.core + ffmpeg.core;
  const isMet = total < 0.5 && seen === ROBOTS && camera.frameRate > RATE - 1;
  console.log(
    `${seen} markers at 720p and ${camera.frameRate} frames a second: ${percent(total)} of a core in all (${verdict(isMet)}), ` +
      `of which ffmpeg ${percent(ffmpeg.core)}; without the camera ${percent(without.core)}\n` +
      `A command's round trip, median / 99th percentile: ${latency} ms, and without the camera ${latencyWithout} ms\n` +
      `Memory: ${Math.round(daemon.megabytes)} MB, and ${seconds / 2} s later ${Math.round(later.megabytes)} MB; ` +
      `without the camera ${Math.round(without.megabytes)} MB`,
  );
}
