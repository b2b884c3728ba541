import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadWorld } from '../../src/world/load.js';
import { asebaEnvironment, startMassloader, writeAesl } from '../support/aseba-tools.js';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { startNamespace } from '../support/namespace.js';
import { startPlayground } from '../support/playground.js';
import { eventually, projectPath, ROBOBRIDGE, temporaryFolder } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import { startTappedPlayground } from '../support/thymio-tap.js';
import { box, thymio } from '../support/worlds.js';

const [REAL, VIRTUAL] = ['Thymio-01', 'Thymio-02'];
const STRAIGHT_ON = 'onevent prox\nmotor.left.target = 400\nmotor.right.target = 400';

/** A device whose guard sits out a pause of a loaded machine, which would otherwise end the program. */
function patient({ path }) {
  const profile = join(temporaryFolder(), 'patient.json');
  writeFileSync(profile, JSON.stringify({ version: 2, extends: 'thymio2', deadManTimeout: 5 }));
  return `${path}?profile=${profile}`;
}

/** The first Thymio is the playground's and the second is virtual. Both are given this program. */
async function runOnBoth(world, aesl, device) {
  device ??= patient(await startPlayground());
  const daemon = await startDaemon(['--world', world, '--device', `${REAL}=${device}`, '--aseba-port', '0']);
  await daemon.linkIs(REAL, 'online');
  for (const [, port] of daemon.stderr.matchAll(/Aseba target .*:(\d+)/g)) {
    assert.equal(await startMassloader(aesl, port).ended, 0);
  }
  return daemon;
}

/**
 * Shows each robot to `look` until both have gone this many centimetres. The playground's
 * time falls behind the arena's on a loaded machine, so seconds would say little about how far its robot gets.
 */
async function follow(daemon, centimetres, look) {
  let before = await daemon.state();
  const distances = [0, 0];
  await eventually(
    async () => {
      const state = await daemon.state();
      state.robots.forEach((robot, index) => {
        assert.equal(robot.controller, 'an Aseba program', daemon.stderr);
        look(robot);
        distances[index] += Math.hypot(
          ...robot.pos.map((value, axis) => value - before.robots[index].pos[axis]),
        );
      });
      before = state;
      return Math.min(...distances) > centimetres;
    },
    () => `${centimetres} cm, of which they went ${distances}:\n${daemon.stderr}`,
    90,
  );
}

describeWithPeers(
  'Aseba programs, loaded by Debian’s tools into a virtual Thymio and the playground’s',
  () => {
    it('avoid walls that only our world has', async () => {
      const elements = [thymio(REAL, 25, 30, 10), box(70, 0, 2, 60), thymio(VIRTUAL, 97, 30, 10)];
      const daemon = await runOnBoth(
        worldFile(elements, { width: 142, height: 60 }),
        projectPath('examples/avoid.aesl'),
      );
      const turned = new Set();
      await follow(daemon, 140, ({ name, command }) => command[0] * command[1] < 0 && turned.add(name));
      assert.deepEqual([...turned].sort(), [REAL, VIRTUAL]);
    });

    it('follow a line that only our world has', async () => {
      const { width, height, ground } = loadWorld('line.json').world;
      const isDark = (x, y) => {
        const [column, row] = [
          Math.floor((x * ground.width) / width),
          Math.floor(((height - y) * ground.height) / height),
        ];
        return ground.data[4 * (row * ground.width + column)] < 100;
      };
      const around = [-2, -1, 0, 1, 2];
      const daemon = await runOnBoth('line.json', projectPath('examples/line.aesl'));
      await follow(daemon, 140, ({ name, pos, angle }) => {
        const [x, y] = [Math.cos, Math.sin].map(
          (part, axis) => pos[axis] + 7.2 * part((angle * Math.PI) / 180),
        );
        assert.ok(
          around.some((dx) => around.some((dy) => isDark(x + dx, y + dy))),
          `${name} left the line at ${pos}`,
        );
      });
    });

    it('are held by a virtual wall', async () => {
      const robot = await startTappedPlayground();
      const world = worldFile([thymio(REAL, 50, 50), thymio(VIRTUAL, 50, 100), box(90, 0, 2, 200)]);
      const daemon = await runOnBoth(world, writeAesl(STRAIGHT_ON), patient(robot));
      const end = (await daemon.state()).time + 7;
      await eventually(async () => (await daemon.state()).time > end);
      await robot.targetsBecome([0, 0]);
      const { robots } = await daemon.state();
      assertNear(
        robots.map(({ pos }) => pos[0] + 8),
        [90, 90],
        1,
      );
      assert.deepEqual([robots[0].controller, robots[0].limit], ['an Aseba program', 'held by an obstacle']);
    });

    it('leave the real targets at 0 within 0.7 s of kill -9', async () => {
      const robot = await startTappedPlayground();
      const world = worldFile([thymio(REAL, 50, 50), thymio(VIRTUAL, 50, 100)], { width: 2000 });
      const daemon = await runOnBoth(world, writeAesl(STRAIGHT_ON), robot.path);
      await robot.targetsBecome([402, 402]);
      await daemon.stop('SIGKILL');
      assertNear(await robot.secondsUntilRest(), 0, 0.7);
      for (let check = 0; check < 20; check++) assert.deepEqual(await robot.targets(), [0, 0]);
    });

    it('show asebahttp the arena’s readings, and are announced by zeroconf', async () => {
      const inside = await startNamespace();
      const world = worldFile([thymio(REAL, 50, 50), thymio(VIRTUAL, 50, 100), box(63, 0, 2, 200)]);
      const device = `${REAL}=${patient(await startPlayground())}`;
      const args = [
        '--world',
        world,
        '--device',
        device,
        '--aseba-port',
        '33333',
        '--advertise',
        '--no-noise',
      ];
      await inside(process.execPath, [ROBOBRIDGE, ...args]).printed(/online[^]*web API|web API[^]*online/);
      const node = (script) =>
        inside(process.execPath, ['--input-type=module', '--eval', script], { cwd: projectPath('') });

      const aesl = writeAesl('var nearest\nonevent prox\nnearest = prox.horizontal[2]');
      for (const k of [0, 1]) {
        inside('asebahttp', ['--http', `300${k}`, '--aesl', aesl, `tcp:127.0.0.1;${33333 + k}`], {
          env: asebaEnvironment(),
        });
        const poller = node(`setInterval(() => fetch('http://127.0.0.1:300${k}/nodes/thymio-II/nearest')
        .then((reply) => reply.text()).then(console.log, () => undefined), 200)`);
        assertNear(Number((await poller.printed(/\[\s*([1-9]\d*)\s*\]/))[1]), 3350, 20);
      }

      const browser = node(`import { Bonjour } from 'bonjour-service';
      new Bonjour().find({ type: 'aseba' }, ({ port, txt }) => console.log(port, txt.type, txt.protovers))`);
      await browser.printed(/^33333 Thymio II 5$/m);
      await browser.printed(/^33334 Thymio II 5$/m);
    });
  },
);
