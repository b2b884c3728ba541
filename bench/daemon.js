// What the benchmarks of the whole daemon share: starting it in a made-up world, and measuring it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const PITCH = 40;
/** Linux reports processor time in hundredths of a second. */
const TICKS_PER_SECOND = 100;

/** Starts a Node program that ends with this one, and waits for a line on its standard error. */
export async function startNode(args, lastLine, moreStdio = []) {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'inherit', 'pipe', ...moreStdio] });
  process.on('exit', () => child.kill());
  let log = '';
  for await (const line of createInterface({ input: child.stderr })) {
    log += `${line}\n`;
    if (!lastLine.test(line)) continue;
    child.stderr.resume();
    return { child, log };
  }
  throw new Error(`It ended before it was ready:\n${log}`);
}

/** The built daemon with Thymios named 0, 1, 2... on a grid. */
export async function startDaemon(robots, args = []) {
  const columns = Math.ceil(Math.sqrt(robots));
  const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
  const elements = [
    { type: 'color', name: 'white', r: 255, g: 255, b: 255 },
    { type: 'world', width: columns * PITCH, height: columns * PITCH, color: 'white', port: 0 },
    ...Array.from({ length: robots }, (_, index) => ({
      type: 'thymio2',
      name: String(index),
      x: PITCH * (0.5 + (index % columns)),
      y: PITCH * (0.5 + Math.floor(index / columns)),
    })),
  ];
  writeFileSync(join(folder, 'world.json'), JSON.stringify(elements));
  const command = fileURLToPath(new URL('../bin/robobridge.js', import.meta.url));
  const { child, log } = await startNode(
    [command, '--world', join(folder, 'world.json'), '--web-port', '0', '--no-state', ...args],
    /web API/,
  );
  rmSync(folder, { recursive: true });

  const [address, url] = [/RobWorld clients: (\S+)/.exec(log)[1], /web API: (\S+)/.exec(log)[1]];
  const state = async () => (await fetch(`${url}api/state`)).json();
  while ((await state()).robots.some(({ device }) => device && device.state !== 'online')) await sleep(100);
  return { child, log, address, state, stop: () => child.kill() && once(child, 'exit') };
}

/** Watches a daemon for a while: its share of a core, its memory, and arena time over clock time. */
export async function watch({ child, state }, seconds) {
  const sample = async () => {
    const { time } = await state();
    const [user, system] = readFileSync(`/proc/${child.pid}/stat`, 'utf8')
      .split(') ')[1]
      .split(' ')
      .slice(11, 13);
    return { time, clock: performance.now() / 1000, cpu: (Number(user) + Number(system)) / TICKS_PER_SECOND };
  };
  const before = await sample();
  await sleep(seconds * 1000);
  const after = await sample();
  const elapsed = after.clock - before.clock;
  const kilobytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]);
  return {
    core: (after.cpu - before.cpu) / elapsed,
    megabytes: kilobytes / 1024,
    pace: (after.time - before.time) / elapsed,
  };
}

export const verdict = (isMet) => (isMet ? 'met' : 'MISSED');
