import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readConfiguration } from '../../src/daemon/config/configuration.js';
import { Daemon } from '../../src/daemon/daemon.js';
import { makePlan } from '../../src/daemon/plan.js';
import { reloader } from '../../src/daemon/reload.js';
import { open } from '../../src/world/document.js';
import { loadWorld } from '../../src/world/load.js';
import { worldFile } from '../support/daemon.js';
import { afterTest, eventually } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { box, thymio, worldText } from '../support/worlds.js';

describe('a reload', () => {
  it('brings a device back if a real robot gets in the new world’s way while it is let go', async () => {
    const robots = [thymio('A', 30, 30), thymio('B', 100, 100)];
    const world = worldFile(robots);
    const config = join(dirname(world), 'config.json');
    writeFileSync(config, JSON.stringify({ world, device: ['A=emulated', 'B=emulated'] }));
    const [loaded, log] = [loadWorld(world), recordingLog()];
    const plan = makePlan(readConfiguration({ config }), loaded.world);
    const daemon = new Daemon(plan, open(loaded), undefined, log);
    const { session, bridge } = daemon;
    afterTest(() => session.close());
    await session.start();

    writeFileSync(config, JSON.stringify({ world, device: 'A=emulated' }));
    writeFileSync(world, worldText([...robots, box(150, 150, 10, 10)]));
    session.devices.fleet.once('unbound', () =>
      bridge.robot('A').physical.fix({ x: 155, y: 155, angle: 0 }, 0, 'placed'),
    );
    reloader(daemon, { config })();
    await eventually(() => /reload failed.*\n.*real robot "A"/.test(log.lines.join('\n')));
    assert.deepEqual([bridge.robot('B').physical?.device.spec.robot, bridge.world.bodies], ['B', []]);
  });
});
