import { runSixPrograms } from './six-programs.js';

describe('Aseba programs behind a dongle that loses 5%', () => {
  it('run six at a time, with no false stop', () => runSixPrograms(20));
});
