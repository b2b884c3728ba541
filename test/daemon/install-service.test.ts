import assert from 'node:assert/strict';
import { readFileSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readConfiguration } from '../../src/daemon/config/configuration.js';
import { findObstacles, serviceFiles } from '../../src/daemon/systemd/install.js';
import { shippedProfiles } from '../../src/devices/profile.js';
import { projectPath, ROBOBRIDGE, runRobobridge, temporaryFolder } from '../support/processes.js';

const UNIT = 'etc/systemd/system/robobridge.service';
const CONFIG = 'etc/robobridge/config.json';

describe('robobridge install-service', () => {
  it('installs into another root, and loses no file of the user’s the second time', async () => {
    const root = temporaryFolder();
    const read = (path) => readFileSync(join(root, path), 'utf8');
    const mask = process.umask(0o077);
    const first = await runRobobridge(['install-service', '--root', root]).finally(() => process.umask(mask));
    assert.equal(first.status, 0, first.stderr);
    const unit = read(UNIT);
    for (const step of ['ExecStart', 'ExecStopPost']) {
      const line = unit.split('\n').findLast((candidate) => candidate.startsWith(`${step}=`));
      assert.ok(
        [process.execPath, ROBOBRIDGE, `--config /${CONFIG}`].every((part) => line.includes(part)),
        line,
      );
    }
    assert.equal(readConfiguration({ config: join(root, CONFIG) }).world, projectPath('worlds/sumo.json'));
    assert.equal(JSON.parse(read(CONFIG)).$schema, projectPath('schemas/config.schema.json'));
    const modes = ['etc/robobridge', CONFIG].map((path) => statSync(join(root, path)).mode & 0o777);
    assert.deepEqual(modes, [0o755, 0o644]);

    for (const path of [UNIT, CONFIG]) writeFileSync(join(root, path), 'mine');
    const second = await runRobobridge(['install-service', '--root', root]);
    assert.deepEqual([read(CONFIG), read(UNIT), read(`${UNIT}.old`)], ['mine', unit, 'mine']);
    assert.equal(second.stdout.match(/^Kept /gm).length, 4);

    rmSync(join(root, UNIT));
    symlinkSync('/dev/null', join(root, UNIT));
    const third = await runRobobridge(['install-service', '--root', root]);
    assert.match(third.stdout, /kept the one before as robobridge.service.old2\n/);
    assert.deepEqual(
      [read(UNIT), read(`${UNIT}.old`), readlinkSync(join(root, `${UNIT}.old2`))],
      [unit, 'mine', '/dev/null'],
    );
  });

  it('says which file it cannot write', async () => {
    const root = temporaryFolder();
    writeFileSync(join(root, 'etc'), '');
    const { status, stderr } = await runRobobridge(['install-service', '--root', root]);
    assert.equal(status, 1);
    assert.match(stderr, /robobridge.service cannot be written \(ENOTDIR.*\n$/);
  });

  it('keeps odd paths whole in the unit', () => {
    const [{ text }] = serviceFiles({ node: '/opt/my node/node', packageFolder: '/opt/100% $& "x"' });
    assert.ok(
      text.includes('ExecStart="/opt/my node/node" "/opt/100%% $$& \\"x\\"/bin/robobridge.js" --config'),
    );
  });

  it('knows where the service could not read Node or the package', () => {
    assert.deepEqual(findObstacles({ node: '/bin/sh', packageFolder: '/usr/lib' }), []);
    const [node, bridge] = findObstacles({
      node: '/home/pi/.nvm/bin/node',
      packageFolder: '/root/robobridge',
    });
    assert.match(node, /^Node is at .*\/home is hidden from the service. Install Node for all users/);
    assert.match(bridge, /^robobridge is at .*\/root is hidden .*npm install --global/);
  });

  it('has a udev rule for every USB id of the shipped profiles', () => {
    const rules = readFileSync(projectPath('systemd/70-robobridge.rules'), 'utf8');
    const ids = shippedProfiles().flatMap(({ usb }) => usb ?? []);
    assert.ok(ids.length >= 3);
    for (const { vendor, product } of ids) {
      assert.ok(rules.includes(`ATTRS{idVendor}=="${vendor}", ATTRS{idProduct}=="${product}"`), product);
    }
  });
});
