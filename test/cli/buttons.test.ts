import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { encode } from '../../src/aseba/codec.js';
import { compile } from '../../src/aseba/compiler/compile.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../../src/aseba/thymio/firmware.js';
import { StateFolder } from '../../src/daemon/state/folder.js';
import { StoredCards } from '../../src/daemon/state/sd-cards.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { ManualClock } from '../support/manual-clock.js';
import { afterTest, eventually, temporaryFolder } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { epuck, thymio } from '../support/worlds.js';

const LOGGER = `var status
mic.threshold = 200
call sd.open(4, status)
onevent button.forward
call sd.write(button.forward, status)
onevent tap
call sd.write([2], status)
onevent mic
call sd.write([3], status)
onevent rc5
call sd.write(rc5.command, status)
motor.left.target = 100`;

describe('the daemon’s programs', () => {
  it('are reached on the world’s port, get the inputs of the web API, and keep their card in the state folder', async () => {
    const folder = temporaryFolder();
    const world = worldFile([
      thymio('U', 50, 150),
      { ...thymio('T', 50, 50), asebaPort: 0 },
      epuck('E', 9, 9),
    ]);
    const daemon = await startDaemon(['--world', world, '--state-dir', folder]);
    const ports = [...daemon.stderr.matchAll(/Aseba target (\w) \(node 2\).*:(\d+)/g)];
    assert.deepEqual([ports.length, daemon.stderr.match(/Aseba target/g).length], [1, 1]);
    const socket = connect(ports[0][2], '127.0.0.1').resume();
    afterTest(() => socket.destroy());
    const words = compile(LOGGER, thymioMachine(NEWEST_FIRMWARE)).bytecode;
    socket.end(
      Buffer.concat([
        encode({ type: 'setBytecode', target: 2, start: 0, words }),
        encode({ type: 'run', target: 2 }),
      ]),
    );
    const post = async (path, body) => {
      const reply = await daemon.api('POST', `/api/robots/${path}`, body);
      return reply.ok ? (await reply.json()).program : reply.status;
    };
    await eventually(async () => (await daemon.robot('T')).controller);

    const saved = () => {
      const bytes = readFileSync(join(folder, 'cards/T/U4.DAT'), { flag: 'a+' });
      return [...bytes].filter((_, index) => index % 2 === 0);
    };
    mkdirSync(join(folder, 'cards/T'), { recursive: true });
    assert.equal(await post('T/buttons', { button: 'Forward' }), 'running');
    await eventually(() => saved().length === 2);
    await post('T/tap');
    await post('T/clap');
    await post('T/remote', { command: 80 });
    await eventually(async () => (await daemon.robot('T')).command[0] > 0);

    await daemon.api('PUT', '/api/robots/U/group', { group: 'Red' });
    assert.deepEqual(
      [
        await post('U/tap', { group: 'red' }),
        await post('U/tap', { group: 'Blue' }),
        await post('T/buttons', { button: 'up' }),
        await post('T/buttons', { button: 'left', hold: true }),
        await post('T/remote', { command: 128 }),
        await post('E/buttons', { button: 'left' }),
        await post('X/clap'),
      ],
      ['none', 409, 400, 400, 400, 400, 404],
    );
    await daemon.stop();
    assert.deepEqual(saved(), [1, 0, 2, 3, 80]);
  });
});

describe('SD cards in the state folder', () => {
  const open = (folder, log = recordingLog()) =>
    new StoredCards(new StateFolder(folder, log), { clock: new ManualClock(), log });

  it('come back after a restart, each in a folder of its own whatever the robot’s name', async () => {
    const folder = temporaryFolder();
    const names = ['../x', '__/x', '___x', 'é'.repeat(300)];
    const cards = open(folder);
    names.forEach((name, index) => (cards.cardOf(name).open(1), cards.cardOf(name).write([index, -2])));
    await cards.save();
    assert.deepEqual([readdirSync(folder), readdirSync(join(folder, 'cards')).length], [['cards'], 4]);
    names.forEach((name, index) => assert.deepEqual(open(folder).cardOf(name).files.get(1), [index, -2]));
  });

  it('take a real card’s files, and never overwrite one that could not be read', async () => {
    const [folder, log] = [temporaryFolder(), recordingLog()];
    const big = Buffer.alloc(2 ** 21, 1);
    for (const [name, bytes] of [
      ['A', Buffer.from([1, 1])],
      ['B', big],
    ]) {
      mkdirSync(join(folder, 'cards', name), { recursive: true });
      writeFileSync(join(folder, 'cards', name, 'u9.dat'), bytes);
    }
    const cards = open(folder, log);
    for (const card of [cards.cardOf('A'), cards.cardOf('B')]) {
      card.open(9);
      card.seek(1);
      card.write([2]);
    }
    await cards.save();
    assert.deepEqual([...readFileSync(join(folder, 'cards/A/u9.dat'))], [1, 1, 2, 0]);
    assert.ok(readFileSync(join(folder, 'cards/B/u9.dat')).equals(big));
    assert.match(log.lines[0], /limit is 1 MB.*not saved/);
  });
});
