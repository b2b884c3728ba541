import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { startPlayground } from '../support/playground.js';
import { eventually, projectPath, start } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import { startTappedPlayground } from '../support/thymio-tap.js';
import { box, thymio } from '../support/worlds.js';

const NAME = 'Thymio-01';

async function bridgeTo({ path }, world = 'sumo.json', args = []) {
  const daemon = await startDaemon(['--world', world, '--device', path, ...args]);
  await daemon.linkIs(NAME, 'online');
  return daemon;
}

async function spinning() {
  const robot = await startTappedPlayground();
  const daemon = await bridgeTo(robot, 'sumo.json', ['--command-timeout', '0']);
  const client = await daemon.client(NAME);
  // On a loaded machine a late heartbeat can trip the switch, and only a new command undoes that.
  await eventually(
    async () => (await client.setSpeed(10, -10)) && String(await robot.targets()) === '303,-303',
  );
  return { robot, daemon, client };
}

describeWithPeers('the daemon with Debian’s Thymio on a pseudo-terminal', () => {
  it('sets the targets to 303, -303 for 10, -10, and the twin turns as the robot reports', async () => {
    const { robot, daemon, client } = await spinning();
    await sleep(500);
    const [, , left, right] = await robot.motors();
    const rates = [];
    for (let before = await daemon.state(); rates.length < 9;) {
      await client.setSpeed(10, -10);
      await sleep(600);
      const after = await daemon.state();
      rates.push(
        -((before.robots[0].angle - after.robots[0].angle + 360) % 360) / (after.time - before.time),
      );
      before = after;
    }
    const reported = (((right - left) * 0.033) / 9.4) * (180 / Math.PI);
    assertNear(
      rates.toSorted((a, b) => a - b)[4] / reported,
      1,
      0.1,
      'the median rate over the reported one',
    );
  });

  it('reads a wall that only our world has, and not one that only the playground has', async () => {
    const robot = await startPlayground({ args: ['--wall', '5'] });
    const daemon = await bridgeTo(robot, worldFile([thymio(NAME, 100, 100), box(90, 80, 2, 40)]), [
      '--no-noise',
    ]);
    const { proximitySensorValues } = await (await daemon.client(NAME)).getSensors();
    assert.deepEqual(proximitySensorValues.slice(0, 5), [0, 0, 0, 0, 0]);
    assertNear(proximitySensorValues.slice(5), [3350, 3350], 50);
    const real = await eventually(
      async () => (await (await daemon.api('GET', `/api/robots/${NAME}`)).json()).readings.real,
    );
    assertNear(real.proximity[2], 3350, 100);
  });

  it('leaves the targets at 0 within 0.7 s of kill -9', async () => {
    const { robot, daemon } = await spinning();
    await daemon.stop('SIGKILL');
    assertNear(await robot.secondsUntilRest(), 0, 0.7);
  });

  it('does so under a Python program too, which drives in an endless loop', async () => {
    const robot = await startTappedPlayground();
    const daemon = await bridgeTo(robot);
    const text = 'import robot\nwhile True: robot.drive(10, -10)';
    await eventually(async () => {
      await daemon.api('POST', `/api/robots/${NAME}/program`, { text, language: 'python' });
      await sleep(200);
      return String(await robot.targets()) === '303,-303';
    });
    daemon.child.kill('SIGKILL');
    assertNear(await robot.secondsUntilRest(), 0, 0.7);
  });

  it('keeps them at 0 after 2 s of SIGSTOP, until a new command', async () => {
    const { robot, daemon, client } = await spinning();
    daemon.child.kill('SIGSTOP');
    await sleep(2000);
    await robot.targetsBecome([0, 0]);
    daemon.child.kill('SIGCONT');
    for (let check = 0; check < 60; check++) {
      await client.getSensors();
      assert.deepEqual(await robot.targets(), [0, 0]);
    }
    await eventually(
      async () => (await client.setSpeed(5, 5)) && String(await robot.targets()) === '152,152',
    );
  });

  it('comes back at rest after the peer is stopped and started again', async () => {
    const first = await startPlayground();
    const daemon = await bridgeTo(first);
    const client = await daemon.client(NAME);
    await client.setSpeed(5, -5);
    await eventually(async () => (await client.getSensors()).angle > 0);
    await first.stop();
    await daemon.linkIs(NAME, 'offline');
    const { pos, angle, device, poseUncertain } = await client.getSensors();
    assert.deepEqual([device, poseUncertain], [{ state: 'offline' }, true]);

    await startPlayground({ path: first.path });
    await daemon.linkIs(NAME, 'online');
    await sleep(1000);
    const after = await client.getSensors();
    assert.deepEqual([after.pos, after.angle, after.speed, after.poseUncertain], [pos, angle, [0, 0], true]);
    await eventually(
      async () => (await client.setSpeed(5, -5)) && (await client.getSensors()).angle !== angle,
    );
  });

  it('is pushed out of the ring by a stronger virtual robot, in a refereed bout', async () => {
    const daemon = await bridgeTo(await startPlayground());
    const wrestlers = [await daemon.client(NAME), await daemon.client('Thymio-02')];
    const wrestle = async () => {
      const { robots, match } = await daemon.state();
      for (const [index, { pos, angle }] of robots.entries()) {
        const [x, y] = robots[1 - index].pos;
        const turn = 15 * Math.sin(Math.atan2(y - pos[1], x - pos[0]) - (angle * Math.PI) / 180);
        await wrestlers[index].setSpeed([3, 15][index] - turn, [3, 15][index] + turn);
      }
      return match.phase === 'finished' && match;
    };
    // On a loaded machine a late heartbeat interrupts the bout, which is then played again.
    const { winner, reason } = await eventually(async () => {
      await daemon.api('POST', '/api/match/abort');
      await daemon.api('POST', `/api/robots/${NAME}/place`);
      await daemon.api('POST', '/api/match/start');
      const match = await eventually(wrestle);
      return match.outcome !== 'interrupted' && match;
    });
    assert.deepEqual([winner, reason], ['Thymio-02', `${NAME} left the ring.`]);
    assert.ok((await daemon.robot(NAME)).pos[0] < 32);
  });

  for (const [runner, file] of [
    [process.execPath, 'sumo.js'],
    ['python3', 'sumo.py'],
  ]) {
    it(`is kept inside the ring for 20 s by examples/${file}`, async () => {
      const daemon = await bridgeTo(await startPlayground());
      start(runner, [projectPath(`examples/${file}`), NAME, `127.0.0.1:${daemon.port}`]);
      await eventually(async () => (await daemon.robot(NAME)).controller);
      const end = (await daemon.state()).time + 20;
      const { robots } = await eventually(async () => {
        const state = await daemon.state();
        const [x, y] = state.robots[0].pos;
        assert.ok(Math.hypot(x - 50, y - 50) < 42, `it left the ring at ${x}, ${y}`);
        return state.time > end && state;
      });
      assert.ok(robots[0].device.sinceFix.distance > 50, 'it hardly moved');
    });
  }
});
