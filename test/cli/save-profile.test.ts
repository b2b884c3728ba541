import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadProfile } from '../../src/devices/profile.js';
import { Access } from '../../src/servers/access.js';
import { profileRoute } from '../../src/servers/web/routes/profile.js';
import { startWebServer } from '../../src/servers/web/server.js';
import { assertNear } from '../support/assertions.js';
import { startDaemon } from '../support/daemon.js';
import { afterTest, runRobobridge, temporaryFolder } from '../support/processes.js';
import { startRig } from '../support/rig.js';
import { missOf, roam, watch } from '../support/sightings.js';
import { thymio } from '../support/worlds.js';

const save = (name, path, port) =>
  runRobobridge(['save-profile', name, '--output', path, '--web-port', String(port)]);

async function slippingThymio(query) {
  const rig = await startRig([thymio('R', 60, 60)], {
    real: { R: { query } },
    arena: { width: 200, height: 120 },
  });
  rig.emulators.R.chassis.setWheelErrors({ slip: 0.02, mismatch: 0.06 });
  return rig;
}

describe('robobridge save-profile', () => {
  it('writes a profile with which the robot drives straight without a camera, and never overwrites', async () => {
    const rig = await slippingThymio('');
    watch(rig);
    await roam(rig, 30);
    const { bridge, clock, log } = rig;
    const routes = [profileRoute(bridge)];
    const web = await startWebServer({
      source: bridge,
      routes,
      host: '127.0.0.1',
      port: 0,
      access: new Access({}),
      clock,
      log,
    });
    afterTest(() => web.close());

    const path = join(temporaryFolder(), 'learned.json');
    const saved = await save('R', path, web.port);
    assert.match(
      saved.stdout,
      /^Wheel scale 0\.032\d* cm\/s per unit, trim 0\.0\d+, axle 9\.\d+ cm\.\nWrote /,
    );
    assert.equal(loadProfile(path).motorPeriod, undefined);
    const text = readFileSync(path, 'utf8');
    const again = await save('R', path, web.port);
    assert.deepEqual([again.status, readFileSync(path, 'utf8')], [2, text]);
    assert.match(again.stderr, /never overwritten/);

    // With the shipped profile it would be 11 cm off.
    const calibrated = await slippingThymio(`?profile=${path}`);
    calibrated.drive('R', 12);
    await calibrated.clock.advance(5);
    assertNear([missOf(calibrated).distance, calibrated.truePose('R').y], [0, 60], 2);
  });

  it('refuses a virtual robot and one that has not driven, and writes nothing', async () => {
    const daemon = await startDaemon(['--world', 'sumo.json', '--device', 'emulated']);
    const [real, virtual] = (await daemon.state()).robots.map(({ name }) => name);
    const path = join(temporaryFolder(), 'learned.json');
    const refused = await save(real, path, daemon.webPort);
    assert.match(refused.stderr, /has driven 0 cm under a camera or a tracker/);
    assert.deepEqual([refused.status, existsSync(path)], [1, false]);
    const reply = await daemon.api('GET', `/api/robots/${virtual}/profile`);
    assert.equal(reply.status, 409);
    assert.match((await reply.json()).error, /is virtual/);
  });
});
