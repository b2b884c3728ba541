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

/** Milliseconds for a controller's round: a speed, which goes to the link at once, and then the sensors. */
async function timeCommands(address, seconds) {
  const request = await connect('R0', address);
  const times = [];
  for (
    const end = performance.now() + 1000 * seconds;
    performance.now() < end;
    await sleep(5 + 10 * Math.random())
  ) {
    const sent = performance.now();
    await request({ cmd: 'setSpeed', leftSpeed: times.length % 2, rightSpeed: 0 });
    await request({ cmd: 'getSensors' });
    times.push(performance.now() - sent);
  }
  return [0.5, 0.99].map((share) => percentile(times, share));
}

async function run(world, cameraArgs, seconds) {
  const devices = thymios(ROBOTS).flatMap(({ name }) => ['--device', `${name}=emulated`]);
  const args = [ROBOBRIDGE, '--world', world, '--port', '0', '--web-port', '0', ...devices, ...cameraArgs];
  const { child, log } = await startNode(args, /web API/);
  const state = async () => (await fetch(`${/web API: (\S+)/.exec(log)[1]}api/state`)).json();
  await sleep(10_000);

  const tasks = readdirSync(`/proc/${child.pid}/task`);
  const children = tasks.flatMap(
    (task) => readFileSync(`/proc/${child.pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  const sample = () =>
    Promise.all([child.pid, ...children].map((pid) => watch({ child: { pid }, state }, seconds / 2)));
  const [first, second] = [await sample(), await sample()];
  const latency = await timeCommands(/RobWorld clients: (\S+)/.exec(log)[1], seconds / 3);
  const { camera } = await state();
  child.kill();
  await once(child, 'exit');
  const [daemon, ffmpeg = 0] = first.map(({ core }, index) => (core + second[index].core) / 2);
  return { daemon, ffmpeg, megabytes: [first[0].megabytes, second[0].megabytes], latency, camera };
}

export async function measureLoad(seconds) {
  const folder = scratchFolder();
  const world = join(folder, 'world.json');
  writeFileSync(world, worldText(thymios(ROBOTS), TABLE));
  const cameraArgs = ['--camera', await serveFilm(folder), '--camera-height', '180'];
  const [without, { daemon, ffmpeg, megabytes, latency, camera }] = [
    await run(world, [], seconds),
    await run(world, cameraArgs, seconds),
  ];

  const percent = (core) => `${(100 * core).toFixed(0)}%`;
  const seen = camera.markers.filter(({ role, corners }) => role === 'robot' && corners).length;
  const isMet = daemon + ffmpeg < 0.5 && seen === ROBOTS && camera.frameRate > RATE - 1;
  const format = (times) => times.map((time) => time.toFixed(2)).join(' / ');
  console.log(
    `${seen} markers at 720p and ${camera.frameRate} frames a second: ${percent(daemon + ffmpeg)} of a core in all (${verdict(isMet)}), ` +
      `of which ffmpeg ${percent(ffmpeg)}; without the camera ${percent(without.daemon)}\n` +
      `A controller's round, median / 99th percentile: ${format(latency)} ms, and without the camera ${format(without.latency)} ms\n` +
      `Memory: ${megabytes.map(Math.round).join(' MB, and later ')} MB; without the camera ${Math.round(without.megabytes[1])} MB`,
  );
}
