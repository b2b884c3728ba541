import assert from 'node:assert/strict';
import { worldFile } from '../support/daemon.js';
import { startNamespace } from '../support/namespace.js';
import { projectPath, ROBOBRIDGE } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import { thymio } from '../support/worlds.js';

/** Both lie on a cable that ends inside the test's own network namespace. */
const [SERVICE, LAPTOP] = ['192.0.2.1', '192.0.2.2'];

async function startLab(args) {
  const inside = await startNamespace();
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const ip = async (...commands) => {
    const shell = inside('sh', ['-ec', commands.map((command) => `ip ${command}`).join('\n')], { env });
    assert.equal(await shell.ended, 0, shell.stderr);
  };
  await ip(
    'link add lab type veth peer name end',
    'link set lab up',
    'link set end up',
    `addr add ${SERVICE}/24 dev lab`,
  );
  const world = worldFile([thymio('Real', 30, 50), thymio('Nr. 2', 30, 150)], { width: 2000 });
  const daemon = inside(process.execPath, [ROBOBRIDGE, '--world', world, ...args]);
  await daemon.printed(/web API/);
  const node = (script) =>
    inside(process.execPath, ['--import=tsx', '--input-type=module', '--eval', script], {
      cwd: projectPath(''),
    });
  return { daemon, node, ip };
}

/** The services that a browser finds, by their ports. */
async function browse({ node }, type, count) {
  const browser = node(`import { Bonjour } from 'bonjour-service';
    new Bonjour().find({ type: '${type}' }, ({ name, host, port, addresses, txt }) =>
      console.log(JSON.stringify({ name, host, port, addresses, txt })))`);
  await browser.printed(new RegExp(`^(.+\\n){${count}}`));
  return browser.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .sort((a, b) => a.port - b.port);
}

describeWithPeers('Thymio Suite on a network', () => {
  const ADVERTISE = ['--aseba-port', '33333', '--advertise', '--tdm'];

  for (const [listener, args, targets, manager] of [
    ['loopback', [], '127.0.0.1', '127.0.0.1'],
    ['every address', ['--host', '::'], SERVICE, SERVICE],
    [
      'every address, with a real robot',
      ['--host', '0.0.0.0', '--device', 'Real=emulated'],
      '127.0.0.1',
      SERVICE,
    ],
  ]) {
    it(`is told only addresses that work, by a daemon on ${listener}`, async () => {
      const lab = await startLab([...ADVERTISE, ...args]);
      const [robots, [tdm]] = await Promise.all([browse(lab, 'aseba', 2), browse(lab, 'mobsya', 1)]);
      assert.deepEqual(
        robots.map(({ name, port, addresses, txt }) => [
          name.replace(/ on [\w-]+$/, ''),
          port,
          addresses,
          txt.type,
        ]),
        [
          ['Real', 33333, [targets], 'Thymio II'],
          ['Nr- 2', 33334, [targets], 'Thymio II'],
        ],
      );
      assert.match(robots[0].host, /^[\w-]+\.local$/);
      assert.deepEqual([tdm.port, tdm.addresses, tdm.txt['ws-port']], [8596, [manager], '8597']);
      assert.match(tdm.txt.uuid, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
    });
  }

  it('leaves no real robot driving when a laptop on TCP is closed', async () => {
    const lab = await startLab(['--tdm', '--host', SERVICE, '--allow', LAPTOP, '--device', 'Real=emulated']);
    await lab.daemon.printed(/online/);
    await lab.ip(`addr add ${LAPTOP}/32 dev lo`);
    const laptop = lab.node(`import { connect } from 'node:net';
      import { encode } from './src/servers/tdm/wire/messages.js';
      import { stableId } from './src/servers/tdm/ids.js';
      import { DRIVE, framed, HANDSHAKE } from './test/servers/tdm/client.js';
      const to = { request: 1, node: stableId('node', 'Real') };
      const socket = connect({ host: '${SERVICE}', port: 8596, localAddress: '${LAPTOP}' }).resume();
      for (const message of [HANDSHAKE, { type: 'lock', ...to }])
        socket.write(framed(encode(message)));
      setInterval(async () => {
        const [{ pos, device }] = (await (await fetch('http://127.0.0.1:44480/api/state')).json()).robots;
        console.log(pos[0] > 65 ? 'far' : 'near', device.sent.join());
        // On a loaded machine a stall can refuse or end the program.
        if (device.sent[0] === 0)
          for (const message of [{ type: 'compile', ...to, language: 1, options: 2, program: DRIVE },
            { type: 'command', ...to, command: 1 }]) socket.write(framed(encode(message)));
      }, 500);`);
    // By then it has driven for longer than a silence may last.
    await laptop.printed(/^far [1-9]/m);
    assert.doesNotMatch(lab.daemon.stderr, /has not answered/);
    await lab.ip(`addr del ${LAPTOP}/32 dev lo`);
    await lab.daemon.printed(
      /Real was stopped: Thymio Suite client 192\.0\.2\.2:\d+ has not answered for 3 s/,
    );
    await laptop.printed(/^far 0,0$/m);
  });
});
