// How long the largest requests hold the control loop, while an emulated e-puck drives. The peer is the same
// daemon when it is asked nothing. Arguments choose cases by a part of their titles.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import jpeg from 'jpeg-js';
import { startNode, verdict } from './daemon.js';

/** Milliseconds. */
const TARGET = 50;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const ARENA = { type: 'world', width: 2500, height: 2500, color: 'white' };
const ROBOTS = [
  { type: 'epuck', name: 'Real', x: 20, y: 20 },
  { type: 'thymio2', name: 'Virtual', x: 20, y: 60 },
];
const onGrid = (index, pitch) => ({
  x: 100 + (index % 100) * pitch,
  y: 100 + Math.floor(index / 100) * pitch,
});
const SOLID = { height: 5, color: 'red' };
const boxes = (count) =>
  many(count, (at) => ({ type: 'box', ...onGrid(at, 4), sizex: 2, sizey: 2, mass: -1, ...SOLID }));
const PUCK = { type: 'cylinder', radius: 2, mass: 10, ...SOLID };
const heap = (count) => many(count, () => ({ ...PUCK, x: 500, y: 500 }));
const SCATTER = { type: 'scatter', count: 5000, element: PUCK };
const swarm = many(1000, (at) => ({
  type: 'thymio2',
  name: `T${at}`,
  ...onGrid(at, 20),
  program: 'idle.aesl',
}));
const zones = many(1000, (at) => ({
  type: 'zone',
  color: 'red',
  points: many(20, (corner) =>
    [1250 + (1200 + at) * Math.cos(corner), 1250 + 1700 * Math.sin(corner)].map(Math.round),
  ),
}));
const [width, height] = [4000, 3000];
const photograph = jpeg.encode({
  width,
  height,
  data: Buffer.alloc(4 * width * height, 'a chequered floor'),
}).data;
const LONG_PROGRAM = `var a\n${'a = a # and some words, to fill the line\n'.repeat(4700)}`;

const CASES = {
  'Nothing (the peer)': () => sleep(1000),
  'Edit: 10,000 boxes': ({ edit }) => edit(boxes(10_000)),
  'Edit: 2 MB of boxes': ({ edit }) => edit(boxes(22_000)),
  'Edit: 2,000 cylinders on one spot': ({ edit }) => edit(heap(2000)),
  'Edit: 140 cylinders on one spot': ({ edit }) => edit(heap(140)),
  'Edit: 5,000 scattered': ({ edit }) => edit([SCATTER]),
  'Edit: a line of 20,000 points': ({ edit }) =>
    edit([{ type: 'line', points: many(20_000, (at) => [(at * 37) % 2500, (at * 91) % 2500]) }]),
  'Edit: 1,000 large zones': ({ edit, ask }) => edit(zones).then(() => ask('GET', 'robots/Virtual')),
  'Ground: send and show 12 megapixels': async ({ ask, edit }) => {
    await ask('PUT', 'world/grounds/sent.jpg', photograph);
    await edit([], { ground: 'sent.jpg' });
    return ask('GET', 'world/ground.png');
  },
  'Ground: send 32 MB': ({ ask }) =>
    ask(
      'PUT',
      'world/grounds/large.ppm',
      Buffer.concat([Buffer.from('P6 3300 3300 255\n'), Buffer.alloc(3 * 3300 ** 2)]),
    ),
  'Save: 12 megapixels': ({ reload, ask }) =>
    reload([], { ground: 'floor.jpg' }).then(() =>
      ask('POST', 'world/save', { name: 'world', overwrite: true }),
    ),
  'Save: 10,000 boxes': ({ edit, ask }) =>
    edit(boxes(10_000)).then(() => ask('POST', 'world/save', { name: 'other' })),
  'Reload: 12 megapixels': ({ reload }) => reload([], { ground: 'floor.jpg' }),
  'Reload: 1,000 robots with programs': ({ reload }) => reload(swarm).then((reply) => sleep(3000, reply)),
  'Reload: 32 railways': ({ reload }) =>
    reload(
      many(32, (at) => ({
        type: 'railway',
        level: here('../worlds/levels/passing-loop.xml'),
        x: 300,
        y: 100 + 70 * at,
        scale: 2,
      })),
    ),
  'Reload: 50,000 elements': ({ reload }) => reload(boxes(49_990)),
  'Read: 10,000 boxes': async ({ edit, ask, forget }) => {
    await edit(boxes(10_000)).then(forget);
    for (const path of ['state', 'world', 'world/elements']) await ask('GET', path);
    return ask('GET', 'world/file');
  },
  'Reset: 10,000 boxes, 5,000 scattered': ({ edit, ask, forget }) =>
    edit([...boxes(10_000), SCATTER])
      .then(forget)
      .then(() => ask('POST', 'reset')),
  'Reset with a seed: the same': ({ edit, ask, forget }) =>
    edit([...boxes(10_000), SCATTER])
      .then(forget)
      .then(() => ask('POST', 'reset', { seed: 5 })),
  'Home: among 10,000 boxes': async ({ edit, ask, forget, robot }) => {
    await edit(boxes(10_000)).then(forget);
    await ask('PUT', 'robots/Real/pose', { pos: [2400, 2400], angle: 0 });
    robot.end();
    return ask('POST', 'home').then((reply) => sleep(1000, reply));
  },
  'Program: 200,000 characters': ({ ask }) => ask('POST', 'robots/Virtual/program', { text: LONG_PROGRAM }),
  'Program: 1 MB of XML': ({ ask }) =>
    ask('POST', 'compile', {
      text: `<network>${many(30_000, (at) => `<event size="0" name="e${at}"/>`).join('')}</network>`,
    }),
};

async function start(folder) {
  const path = (name) => join(folder, name);
  const elementsOf = (added, arena) => [{ ...ARENA, ...arena }, ...ROBOTS, ...added];
  writeFileSync(path('floor.jpg'), photograph);
  writeFileSync(path('idle.aesl'), 'var a = 1');
  writeFileSync(path('world.json'), JSON.stringify(elementsOf(swarm.slice(0, 1))));
  const config = { world: 'world.json', device: 'Real=emulated', port: 0, 'web-port': 0, 'state-dir': '.' };
  writeFileSync(path('config.json'), JSON.stringify({ ...config, 'command-timeout': 0, record: 'runs/' }));
  const command = [
    '--import',
    here('stalls-probe.js'),
    here('../bin/robobridge.js'),
    '--config',
    path('config.json'),
  ];
  const { child, log } = await startNode(command, /web API/, ['ipc']);
  let later = '';
  child.stderr.on('data', (text) => (later += text));
  const robot = connect(Number(/RobWorld clients: \S+:(\d+)/.exec(log)[1]), '127.0.0.1').resume();
  robot.write('{"connect": "Real"}\n{"cmd": "setSpeed", "leftSpeed": 3, "rightSpeed": 4}\n');

  async function ask(method, route, body) {
    const url = `${/web API: (\S+)/.exec(log)[1]}api/${route}`;
    const reply = await fetch(url, { method, body: Buffer.isBuffer(body) ? body : JSON.stringify(body) });
    const text = await reply.text();
    return reply.ok ? 'done' : `refused: ${JSON.parse(text).error.slice(0, 50)}`;
  }
  async function longestHold() {
    await sleep(500);
    child.send('');
    return (await once(child, 'message'))[0];
  }
  return {
    ...{ child, robot, ask, longestHold, forget: longestHold },
    edit: (added, arena) => ask('PUT', 'world/elements', { revision: 0, elements: elementsOf(added, arena) }),
    async reload(added, arena) {
      writeFileSync(path('world.json'), JSON.stringify(elementsOf(added, arena)));
      child.kill('SIGHUP');
      while (!/Reloaded|reload failed/.test(later)) await sleep(50);
      return later.includes('Reloaded') ? 'done' : later;
    },
  };
}

process.setMaxListeners(0);
const wanted = process.argv.slice(2);
let peer;
for (const [title, act] of Object.entries(CASES)) {
  if (peer && wanted.length > 0 && !wanted.some((part) => title.includes(part))) continue;
  const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
  const daemon = await start(folder);
  await daemon.ask('GET', 'state').then(daemon.forget);
  const outcome = await act(daemon);
  const hold = await daemon.longestHold();
  peer ??= hold;
  const figures = `${hold.toFixed(0).padStart(5)} ms ${(hold / peer).toFixed(1).padStart(6)}x`;
  console.log(`${title.padEnd(40)}${figures}  ${verdict(hold <= TARGET).padEnd(7)}${outcome ?? ''}`);
  daemon.robot.destroy();
  daemon.child.kill();
  await once(daemon.child, 'exit');
  rmSync(folder, { recursive: true });
}
