import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { encode } from '../../../src/aseba/codec.js';
import { compile } from '../../../src/aseba/compiler/compile.js';
import { Access } from '../../../src/servers/access.js';
import { AsebaServer } from '../../../src/servers/aseba/server.js';
import { afterTest, eventually } from '../../support/processes.js';
import { startRig } from '../../support/rig.js';
import { thymio } from '../../support/worlds.js';

describe('an Aseba port behind Mobsya’s device manager', () => {
  it('runs a long program on a real robot, although its chunks come last first', async () => {
    const rig = await startRig([thymio('Real', 30, 50)], { real: { Real: {} } });
    const server = new AsebaServer({ host: '127.0.0.1', port: 0 }, { ...rig, access: new Access() });
    afterTest(() => server.close());
    await server.start();
    const target = rig.session.programs.of('Real');
    const { bytecode } = compile(`var a ${'a++ '.repeat(230)} motor.left.target = a`, target.description);

    const socket = connect({ host: '127.0.0.1', port: server.ports[0] }).resume();
    afterTest(() => socket.destroy());
    for (const start of [768, 512, 256, 0])
      socket.write(
        encode({ type: 'setBytecode', target: 1, start, words: bytecode.slice(start, start + 256) }),
      );
    socket.write(encode({ type: 'run', target: 1 }));
    await eventually(async () => rig.targets('Real')[0] > 0 || (await rig.clock.advance(0.02)));
    assert.deepEqual(target.read('motor.left.target'), [230]);
  });
});
