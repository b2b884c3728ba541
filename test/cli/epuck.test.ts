import assert from 'node:assert/strict';
import { AT_REST } from '../../src/geometry/wheels.js';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { serveEpuck } from '../support/epuck-server.js';
import { eventually } from '../support/processes.js';
import { epuck } from '../support/worlds.js';

describe('the daemon with an e-puck over TCP', () => {
  for (const [protocol, settings] of [
    ['asercom', ''],
    ['epuck2-wifi', '?profile=epuck2-wifi'],
  ]) {
    it(`makes up for an outage in ${protocol}, and stops the wheels when it ends`, async () => {
      const { robot, address, cutOff, restore } = await serveEpuck({ protocol });
      const world = worldFile([epuck('E', 30, 100)]);
      const daemon = await startDaemon([
        '--world',
        world,
        '--device',
        address + settings,
        '--command-timeout',
        '0',
      ]);
      await daemon.linkIs('E', 'online');
      const client = await daemon.client('E');
      await client.setSpeed(5, 5);
      await eventually(() => robot.chassis.pose.x > 0.5);
      cutOff();
      await daemon.linkIs('E', 'offline');
      assert.equal((await daemon.robot('E')).device.mayBeMoving, true);
      await eventually(() => robot.chassis.pose.x > 3);

      restore();
      await daemon.linkIs('E', 'online');
      await eventually(() => robot.chassis.speeds.left === 0);
      await eventually(
        async () => Math.abs((await daemon.robot('E')).pos[0] - 30 - robot.chassis.pose.x) < 0.03,
      );
      const { pos, device } = await daemon.robot('E');
      assertNear(pos[1], 100, 0.03);
      assert.deepEqual([device.mayBeMoving, device.poseUncertain], [false, false]);

      await client.setSpeed(5, -5);
      await eventually(() => robot.board.speeds.right === -388);
      assert.equal(await daemon.stop('SIGINT'), 0);
      assert.deepEqual(robot.board.speeds, AT_REST);
    });
  }
});
