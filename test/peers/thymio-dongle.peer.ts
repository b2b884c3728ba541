import { runSixPrograms } from '../programs/aseba/six-programs.js';

// This needs no peer, but is too long for the ordinary tests.
describe('Aseba programs behind a lossy dongle', () => {
  it('run for ten simulated minutes with no false stop', () => runSixPrograms(600)).timeout(600_000);
});
