import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { assertNear } from '../support/assertions.js';
import { afterTest, eventually, runRobobridge, startRobobridge } from '../support/processes.js';

describe('robobridge emulate', () => {
  it('prints its true pose, which slip and a mismatch lead away from its odometry', async () => {
    const flags = [
      '--listen',
      '0',
      '--pose',
      '10,20,90',
      '--slip',
      '20%',
      '--mismatch',
      '-0.4',
      '--print-pose',
    ];
    const emulator = startRobobridge(['emulate', 'EPUCK', ...flags]);
    const [, port] = await emulator.printed(/tcp:\/\/127.0.0.1:(\d+)/);
    const poses = () =>
      emulator.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const host = connect(Number(port), '127.0.0.1').on('error', () => undefined);
    afterTest(() => host.destroy());
    host.write('D,1000,1000\r');
    await eventually(() => poses().some(({ x }) => x > 10.5));

    const [first, last] = [poses()[0], poses().at(-1)];
    assertNear([first.x, first.y, first.angle], [10, 20, 90], 0.001);
    assert.equal(last.speed[0], last.speed[1]);

    const other = connect(Number(port), '127.0.0.1').on('error', () => undefined);
    afterTest(() => other.destroy());
    await emulator.printed(/the one before it was cut off/);
  });

  for (const [flags, message] of [
    [['thymio'], /Did you mean "thymio2"/],
    [['epuck', '--slip', '2'], /--slip is "2", but it must be from 0 to 0.5, or a percentage/],
    [['epuck', '--pose', '1,2'], /X,Y,DEGREES/],
  ]) {
    it(`refuses ${flags.join(' ')}`, async () => {
      const { status, stderr } = await runRobobridge(['emulate', ...flags, '--listen', '0']);
      assert.match(stderr, message);
      assert.equal(status, 2);
    });
  }
});
