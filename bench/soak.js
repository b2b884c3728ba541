// Rounds of faults and of visitors against the built daemon. After each, all is calm and it is measured.
import { on, once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { runEmulators } from '../dist/robots/emulation/emulated-links.js';
import { EmulatedEpuck } from '../dist/robots/epuck/emulator/epuck.js';
import { EmulatedThymio } from '../dist/robots/thymio/emulator/thymio.js';
import { isAtRest } from '../dist/geometry/wheels.js';
import { systemClock as clock } from '../dist/support/clock.js';
import { Random } from '../dist/support/random.js';
import { startNode, verdict } from './daemon.js';
import { serveFaultyRobot } from './soak/faulty-robot.js';
import { ask, httpClient, lineClient, viewer } from './soak/visitors.js';

const VIRTUAL_ROBOTS = 100;
const PITCH = 40;
const COLUMNS = 11;
const ROUNDS = 12;
/** Code is compiled and buffers grow in these first rounds. */
const WARM_UP_ROUNDS = 3;
const LONGEST_RECOVERY = 20;
/** How far the last rounds may lie above the first ones after the warm-up. */
const MOST_GROWTH = { resident: 0.1, heap: 0.1, descriptors: 0, listeners: 0 };
const MOST_DRIFT = 0.001;

const minutes = Number(process.argv[2] ?? 20);
if (!(minutes >= 1)) {
  console.error('usage: npm run bench:soak -- [MINUTES]');
  process.exit(2);
}

const random = new Random(1);
const pick = (items) => items[Math.floor(random.uniform(0, items.length))];
const devices = await Promise.all(
  [
    ['thymio2', new EmulatedThymio(), ''],
    ['thymio2', new EmulatedThymio({ firmware: 11, seed: 2 }), ''],
    ['epuck', new EmulatedEpuck(), ''],
    ['epuck', new EmulatedEpuck({ protocol: 'epuck2-wifi' }), '?profile=epuck2-wifi'],
  ].map(async ([type, emulator, settings], index) => ({
    name: `real-${index}`,
    type,
    settings,
    ...(await serveFaultyRobot(emulator, random)),
  })),
);
const virtual = Array.from({ length: VIRTUAL_ROBOTS }, (_, index) => ({
  name: `virtual-${index}`,
  type: index % 2 ? 'epuck' : 'thymio2',
}));
runEmulators(
  clock,
  devices.map(({ emulator }) => emulator),
);

const daemon = await startDaemon();
const tally = { faults: 0, reloads: 0, lineClient: 0, viewer: 0, httpClient: 0, replies: 0 };
const first = await measure();
const samples = [];
console.log('minute  resident MB  heap MB  descriptors  listeners  arena - clock, s');
for (let round = 1; round <= ROUNDS; round++) {
  await stir(first.clock + (round * minutes * 60) / ROUNDS);
  const sample = await measure();
  samples.push(sample);
  const elapsed = sample.clock - first.clock;
  const cells = [
    (elapsed / 60).toFixed(1).padStart(6),
    sample.resident.toFixed(1).padStart(11),
    sample.heap.toFixed(1).padStart(7),
    String(sample.descriptors).padStart(11),
    String(sample.listeners).padStart(9),
    (sample.time - first.time - elapsed).toFixed(3).padStart(16),
  ];
  console.log(cells.join('  '));
}
process.exit(report() ? 0 : 1);

async function startDaemon() {
  const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const world = [
    { type: 'color', name: 'white', r: 255, g: 255, b: 255 },
    { type: 'world', width: COLUMNS * PITCH, height: COLUMNS * PITCH, color: 'white', port: 0 },
    ...[...devices, ...virtual].map(({ name, type }, index) => ({
      name,
      type,
      x: PITCH * (0.5 + (index % COLUMNS)),
      y: PITCH * (0.5 + Math.floor(index / COLUMNS)),
    })),
  ];
  const device = devices.map(({ name, address, settings }) => `${name}=${address}${settings}`);
  const config = join(folder, 'config.json');
  writeFileSync(join(folder, 'world.json'), JSON.stringify(world));
  writeFileSync(config, JSON.stringify({ world: 'world.json', device, 'web-port': 0, 'state-dir': 'state' }));

  const probe = new URL('soak/probe.js', import.meta.url).href;
  const command = fileURLToPath(new URL('../bin/robobridge.js', import.meta.url));
  const { child, log } = await startNode(
    ['--expose-gc', '--import', probe, command, '--config', config],
    /web API/,
  );
  const lines = createInterface({ input: child.stderr });
  const faults = [];
  lines.on('line', (line) => /^(\S+ error:|\(node:\d+\))/.test(line) && faults.push(line));
  const lastLines = [];
  lines.on('line', (line) => lastLines.push(line) > 30 && lastLines.shift());
  void once(child, 'close').then(() => fail(`The daemon ended:\n${lastLines.join('\n')}`));
  const [port, url] = [Number(/RobWorld clients: \S+:(\d+)/.exec(log)[1]), /web API: (\S+)/.exec(log)[1]];
  return { child, lines, faults, port, url, random };
}

async function stir(until) {
  async function repeat(action) {
    while (clock.now() < until) await action(Math.min(random.uniform(0.2, 4), until - clock.now()));
  }
  const visits = (visitor, robots) =>
    repeat(async (seconds) => {
      const replies = await visitor(daemon, pick(robots).name, seconds);
      tally.replies += replies;
      tally[visitor.name]++;
    });
  const faults = (device) =>
    repeat(async (seconds) => {
      await sleep(seconds * 1000);
      if (clock.now() > until || random.chance(0.5)) return;
      tally.faults++;
      await device.suffer(pick(['cut', 'garble', 'stall', 'reboot']), random.uniform(0.1, 4));
    });
  const operator = repeat(async (seconds) => {
    await sleep(seconds * 1000);
    if (random.chance(0.1)) tally.reloads += daemon.child.kill('SIGHUP');
    const verbs = random.chance(0.1) ? ['stop', 'resume'] : [];
    for (const verb of verbs) await ask(`${daemon.url}api/${verb}`, 'POST');
  });
  await Promise.all([
    operator,
    ...devices.flatMap((device) => [faults(device), visits(lineClient, [device])]),
    ...Array.from({ length: 12 }, () => visits(lineClient, virtual)),
    ...Array.from({ length: 3 }, () => visits(viewer, virtual)),
    visits(httpClient, virtual),
  ]);
}

/** Waits until every visitor is gone, and every device is back and stands still. */
async function calmDown() {
  const deadline = clock.now() + LONGEST_RECOVERY;
  for (let calm = 0; calm < 5; await sleep(250)) {
    const { text } = await ask(`${daemon.url}metrics`);
    const moving = devices.filter(({ emulator }) => !isAtRest(emulator.chassis.targets));
    const unrest = [
      ...(text.match(/^robobridge_(device_online\S* 0|clients\S* [1-9]\d*)$/gm) ?? []),
      ...moving.map(({ name }) => `${name} is moving`),
    ];
    calm = unrest.length > 0 ? 0 : calm + 1;
    if (calm === 0 && clock.now() > deadline)
      fail(`No calm after ${LONGEST_RECOVERY} s: ${unrest.join(', ')}`);
  }
}

async function measure() {
  await calmDown();
  const descriptors = readdirSync(`/proc/${daemon.child.pid}/fd`).length;
  const { time } = JSON.parse((await ask(`${daemon.url}api/state`)).text);
  const moment = { time, clock: clock.now() };
  await sleep(250);
  daemon.child.kill('SIGUSR2');
  for await (const [line] of on(daemon.lines, 'line')) {
    if (line.startsWith('probe '))
      return { ...moment, descriptors, ...JSON.parse(line.slice('probe '.length)) };
  }
}

function report() {
  const { faults, reloads, lineClient: clients, viewer: viewers, httpClient: visits, replies } = tally;
  console.log(
    `\n${faults} faults and ${reloads} reloads; ${clients} clients, ${viewers} viewers and ${visits} HTTP visits got ${replies} replies`,
  );
  const results = Object.entries(MOST_GROWTH).map(([name, most]) => {
    const median = (three) => three.map((sample) => sample[name]).sort((a, b) => a - b)[1];
    const [early, late] = [
      median(samples.slice(WARM_UP_ROUNDS, WARM_UP_ROUNDS + 3)),
      median(samples.slice(-3)),
    ];
    return [
      `${name}: ${+early.toFixed(1)} -> ${+late.toFixed(1)}, flat within ${100 * most}%`,
      late <= early * (1 + most),
    ];
  });
  const last = samples.at(-1);
  const drift = (last.time - first.time) / (last.clock - first.clock) - 1;
  results.push(
    [
      `arena time: ${(100 * drift).toFixed(4)}% off the clock, within ${100 * MOST_DRIFT}%`,
      Math.abs(drift) <= MOST_DRIFT,
    ],
    [`errors in the log: ${daemon.faults.length}, none`, daemon.faults.length === 0],
  );
  for (const [text, isMet] of results) console.log(`${text}: ${verdict(isMet)}`);
  for (const line of daemon.faults) console.log(line);
  return results.every(([, isMet]) => isMet);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
