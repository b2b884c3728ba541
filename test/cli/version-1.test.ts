import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AT_REST } from '../../src/geometry/wheels.js';
import { startDaemon } from '../support/daemon.js';
import { serveEpuck } from '../support/epuck-server.js';
import { projectPath, runRobobridge, temporaryFolder } from '../support/processes.js';

// Release 0.1.0 wrote these files. Users have files like them, so they are never written again.
const FIXTURES = projectPath('test/cli/fixtures/version-1');

describe('what the first release stored', () => {
  function stateFolder() {
    const folder = temporaryFolder();
    cpSync(join(FIXTURES, 'state'), folder, { recursive: true });
    return folder;
  }

  it('keeps its emergency stop', async () => {
    const daemon = await startDaemon(['--world', 'sumo.json', '--state-dir', stateFolder()]);
    assert.equal((await daemon.state()).stopped, true);
    assert.doesNotMatch(daemon.stderr, /damaged|error/);
  });

  it('lets stop-devices find the e-puck of its killed daemon', async () => {
    const { robot, port } = await serveEpuck({ protocol: 'epuck2-wifi' });
    robot.board.speeds = { left: 300, right: 300 };
    const folder = stateFolder();
    const [note, config] = [join(folder, 'devices.json'), join(folder, 'config.json')];
    writeFileSync(note, readFileSync(note, 'utf8').replaceAll('34483', port));
    writeFileSync(config, '{"state-dir": "."}');
    const { status, stderr } = await runRobobridge(['stop-devices', '--config', config]);
    assert.deepEqual([status, stderr, robot.board.speeds], [0, '', AT_REST]);
  });

  it('goes on with its saved game as it would have itself', async () => {
    const input = 'load saved-game.json\nstep 2\n';
    const { stdout, stderr } = await runRobobridge(['console', '--no-noise'], { cwd: FIXTURES, input });
    const atStation = 'Train0 | type=station pos=(5.0,0.0) color=red';
    const expected = ['MAP_LOADED', atStation, 'MAP_COMPLETED', atStation, 'Color: red LOADED', ''];
    assert.deepEqual([stdout.split('\n'), stderr], [expected, '']);
  });
});
