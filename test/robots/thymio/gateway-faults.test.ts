import assert from 'node:assert/strict';
import { constant, increase } from '../../../src/aseba/guard/assembler.js';
import { Random } from '../../../src/support/random.js';
import { clientOf, NO_LIMITS } from './client.js';
import { cabledThymio, targetsOf, wirelessThymios } from './rig.js';

const LINKS = {
  'a cable': (seed) => cabledThymio({ seed, firmware: seed % 2 ? 14 : 7 }),
  async 'a lossy radio'(seed) {
    const { clock, robots, hosts } = await wirelessThymios([14], { seed });
    return { clock, robot: robots[0], ...hosts[0] };
  },
};

describe('the gateway under random commands', () => {
  for (const [name, open] of Object.entries(LINKS)) {
    it(`turns the wheels only for a running program, and can always run one, on ${name}`, async () => {
      for (let seed = 1; seed <= 2; seed++) {
        const { clock, robot, driver, seen } = await open(seed);
        const port = driver.programs;
        const client = clientOf(port);
        const random = new Random(seed);
        const program = { init: [client.wheels(200, 200)], prox: [increase(client.free, constant(1))] };
        const actions = [
          ...['run', 'run', 'pause', 'step', 'stop', 'reset'].map((type) => () => client.send(type)),
          () => client.upload(client.link(program)),
          () => client.send('setBreakpoint', { pc: 10 }),
          () => client.send('clearAllBreakpoints'),
          () => port.end('of a test'),
        ];
        let ranAt = clock.now();
        clock.every(0.01, () => {
          port.setLimits(NO_LIMITS);
          if (port.state === 'running') ranAt = clock.now();
          if (clock.now() - ranAt > 0.3) assert.deepEqual(targetsOf(robot), [0, 0]);
        });
        for (let round = 0; round < 40; round++) {
          actions[Math.floor(random.uniform(0, actions.length))]();
          await clock.advance(random.uniform() ** 3 * 0.6);
        }
        client.run(program);
        await clock.advance(3);
        assert.deepEqual([port.state, targetsOf(robot), seen.lost], ['running', [200, 200], []]);
      }
    });
  }
});
