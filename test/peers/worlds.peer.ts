import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Arena } from '../../src/arena/arena.js';
import { saveWorld } from '../../src/world/edit.js';
import { loadWorld } from '../../src/world/load.js';
import { drive } from '../arena/scenes.js';
import { runRobobridge, temporaryFolder } from '../support/processes.js';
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

describeWithPeers("Debian's example scenes for Aseba Playground", () => {
  const folder = join(
    process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
    'robobridge/playground-scenes',
  );
  const names = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.playground')) : [];

  it('are all there', () => assert.ok(names.length >= 12, 'Run scripts/fetch-playground-scenes.sh.'));

  for (const name of names) {
    it(`opens ${name} whole, runs it, and converts it to the same world`, () => {
      const xml = readFileSync(join(folder, name), 'utf8').replace(/<!--.*?-->/gs, '');
      const count = (tags) => xml.match(new RegExp(`<(${tags}) `, 'g'))?.length ?? 0;
      const loaded = loadWorld(join(folder, name));
      const { world, warnings } = loaded;
      assert.deepEqual(
        [world.bodies.length, world.doors?.length ?? 0, world.ground !== undefined],
        [count('wall|cylinder|door|activation'), count('door'), xml.includes('groundTexture')],
      );
      assert.deepEqual(
        world.robots.map(({ asebaPort }) => asebaPort),
        Array.from(xml.matchAll(/<robot [^>]*port="(\d+)"/g), ([, port]) => Number(port)),
      );
      assert.match(warnings.join('\n'), /^.*not carried over: .*<process>.*$/);

      const arena = new Arena(world, { seed: 1, noise: false });
      drive(arena, Array(world.robots.length).fill([10, 8]), 2);
      for (const { x, y } of arena.robots) assert.ok(x > 0 && x < world.width && y > 0 && y < world.height);

      const [path] = saveWorld(loaded, join(temporaryFolder(), 'converted.json'));
      const converted = loadWorld(path);
      assert.deepEqual([converted.world, converted.warnings], [world, []]);
    });
  }

  it("opens the entrance of Fribourg's puzzle for a robot by the left wall, and no other door", () => {
    const arena = new Arena(loadWorld(join(folder, 'unifr.playground')).world, { seed: 1, noise: false });
    arena.place(arena.robots[0], { x: 4.5, y: 57, angle: 0 });
    arena.robots[0].mobility = 'guided';
    drive(arena, [], 1.1);
    const places = arena.world.doors.map(({ index }) => arena.passiveBodies.get(index).x.toFixed(1));
    assert.deepEqual(places, ['48.2', '72.0']);
  });
});
