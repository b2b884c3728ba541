import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { loadWorld } from '../../src/world/load.js';
import { runRobobridge } from '../support/processes.js';
import { describeWithPeers, sharedPath } from '../support/shared.js';

describeWithPeers("RobWorld's own worlds", () => {
  for (const name of readdirSync(sharedPath('robworld-worlds')).filter((file) => file.endsWith('.world'))) {
    it(`runs ${name} without a warning, with every robot moving inside the arena`, async () => {
      const path = sharedPath(`robworld-worlds/${name}`);
      const { width, height, robots } = loadWorld(path).world;
      const starts = robots.map((robot) => `setSpeed ${robot.name} 10 8`);
      const readings = robots.map((robot) => `getSensors ${robot.name}`);
      const input = [...starts, 'advance 20', ...readings].join('\n');
      const { status, stdout, stderr } = await runRobobridge(['console', '--world', path], { input });
      assert.deepEqual([status, stderr], [0, '']);
      assert.doesNotMatch(stdout, /null/);
      const replies = stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      assert.equal(replies.length, robots.length);
      replies.forEach(({ pos: [x, y] }, at) => {
        assert.ok(x > 0 && x < width && y > 0 && y < height, `${robots[at].name} is at ${x}, ${y}`);
        assert.notDeepEqual([x, y], [robots[at].pose.x, robots[at].pose.y]);
      });
    });
  }
});
