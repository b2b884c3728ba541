import { startDaemon } from '../support/daemon.js';
import { eventually } from '../support/processes.js';
import { driveByExample, fixtureText, untilDriven } from './release.js';

describe("the first release's examples, against today's daemon and worlds", () => {
  for (const name of ['line', 'maze', 'classroom', 'pen', 'crossing']) {
    it(`${name}.js drives its robot`, () =>
      driveByExample(process.execPath, `${name}.js`, ['--world', name]));
  }

  it('sumo.js drives a physical robot', () =>
    driveByExample(process.execPath, 'sumo.js', ['--world', 'sumo', '--device', 'emulated']));

  it('swarm.js drives several', () =>
    driveByExample(process.execPath, 'swarm.js', ['--world', 'swarm'], '6'));

  it('line.aesl drives a physical robot, and avoid.aesl a virtual one', async () => {
    const daemon = await startDaemon(['--world', 'line', '--device', 'Thymio-01=emulated']);
    await daemon.linkIs('Thymio-01', 'online');
    const load = (robot, file) =>
      eventually(async () => {
        // A stall of the machine has a real robot's program refused.
        const reply = await daemon.api('POST', `/api/robots/${robot}/program`, { text: fixtureText(file) });
        return reply.ok;
      });
    await load('Thymio-01', 'examples/line.aesl');
    await load('Thymio-02', 'examples/avoid.aesl');
    await untilDriven(daemon, 2);
  });
});
