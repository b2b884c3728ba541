import assert from 'node:assert/strict';
import { languageOf } from '../../src/programs/compile.js';
import { startRig } from '../support/rig.js';
import { epuck, thymio } from '../support/worlds.js';
import { load, wheels } from './aseba/rig.js';

/** A language whose code is the function that each step calls. */
const STEPS = {
  name: 'steps',
  title: 'Steps',
  compiler: {
    start: (code, context) => ({ step: () => code(context), inspect: () => ({ variables: { a: 1 } }) }),
  },
};
const driveOnce = ({ time, lease }) => void (time() === 0 && lease.setSpeed({ left: 5, right: 5 }));

async function start(elements, options) {
  const rig = await startRig(elements, options);
  const { programs } = rig.session;
  const run = (name, code) => {
    const program = programs.load(name, { language: STEPS, code });
    program.run();
    return program;
  };
  return { ...rig, programs, run };
}

describe('a program in another language than Aseba', () => {
  for (const [cause, end, kind] of [
    ['it is stopped', ({ program }) => program.stop(), 'stopped'],
    ['it comes to its end', ({ context }) => context.end(), 'finished'],
    ['it fails', ({ context }) => context.end({ reason: 'it failed', line: 3 }), 'failed'],
    ['its interpreter throws', ({ context }) => (context.time = undefined), 'failed'],
    ['the emergency stop is used', ({ bridge }) => (bridge.stop(), bridge.resume()), 'ended'],
    ['its robot is released', ({ bridge }) => bridge.release('R'), 'ended'],
  ]) {
    it(`leaves a real robot standing when ${cause}`, async () => {
      const { run, clock, bridge, targets } = await start([thymio('R', 50, 50)], { real: { R: {} } });
      let context;
      const program = run('R', (given) => driveOnce((context = given)));
      await clock.until(() => targets('R')[0] > 0);
      end({ program, context, bridge });
      await clock.advance(0.1);
      context.lease.setSpeed({ left: 9, right: 9 });
      await clock.advance(0.2);
      assert.deepEqual([targets('R'), program.state, program.ending.kind], [[0, 0], 'stopped', kind]);
      assert.ok(bridge.robot('R').isFree);
    });
  }

  it('replaces an Aseba program and is replaced by one, and then moves nothing', async () => {
    const { run, programs, session, clock, state } = await start([thymio('R', 50, 50)]);
    const target = session.aseba.of('R');
    load(target, wheels(-100));
    target.run();
    let context;
    const program = run('R', (given) => driveOnce((context = given)));
    assert.deepEqual([target.state, state('R').controller], ['stopped', 'a Steps program']);
    load(target, wheels(-100));
    context.lease.setSpeed({ left: 9, right: 9 });
    await clock.advance(0.1);
    assert.deepEqual([program.state, state('R').command], ['stopped', [0, 0]]);
    assert.equal(programs.of('R'), target);
  });

  it('drives on after a reset, and starts afresh at a restart', async () => {
    const { run, bridge, clock, state } = await start([epuck('E', 50, 50)]);
    const program = run('E', (context) => (driveOnce(context), context.print(`at ${context.time()}`)));
    await clock.advance(3);
    bridge.reset();
    await clock.advance(0.1);
    assert.deepEqual([state('E').command, program.inspect().output.length], [[5, 5], 200]);
    bridge.restart();
    assert.deepEqual(
      program.inspect().output.map(({ text, index }) => [text, index > 300]),
      [['at 0', true]],
    );
  });

  it('hears other programs, and reads a Thymio’s buttons', async () => {
    const { run, session, clock } = await start([thymio('A', 50, 50), thymio('B', 65, 50, 180)]);
    const seen = new Set();
    run('A', ({ time, send }) => void (time() === 0.1 && send(7)));
    run('B', ({ messages, firmwareVariable }) => {
      for (const { value } of messages()) seen.add(value);
      seen.add(`${firmwareVariable('button.left')} ${firmwareVariable('_raised.tap')}`);
    });
    session.aseba.of('B').press('left');
    await clock.advance(0.5);
    session.aseba.of('B').tap();
    await clock.advance(0.1);
    assert.deepEqual(seen, new Set([7, '0 0', '1 0', '0 1']));
    assert.throws(() => session.programs.of('B').read('b'), /no variable "b"/);
  });

  it('forfeits a match by failing, and the other is told that the match is over', async () => {
    const { run, session, clock } = await start([
      ...[thymio('A', 80, 100), epuck('B', 120, 100)],
      { type: 'zone', name: 'ring', x: 100, y: 100, radius: 50 },
      { type: 'match', rule: 'sumo', zone: 'ring' },
    ]);
    load(session.aseba.of('A'), wheels(10));
    run('B', ({ time, end }) => void (time() === 1 && end({ reason: 'it failed' })));
    session.referee.start(0);
    await clock.advance(2);
    assert.deepEqual([session.referee.result.winner, session.referee.result.time], ['A', 1]);
    assert.equal(session.programs.of('A').ending.reason, 'the match is over');
  });

  it('is gone once its robot loses or gets a device', async () => {
    const { run, session, clock } = await start([thymio('R', 50, 50)], { real: { R: {} } });
    const program = run('R', driveOnce);
    await clock.settle(session.devices.removeAllBut([]));
    assert.throws(() => program.run(), /has no program/);
  });
});

describe('the language of a program', () => {
  it('is Aseba unless it is known as another, and JavaScript only for a caller that offers it', () => {
    assert.equal(languageOf({ file: 'a.txt' }).name, 'aseba');
    assert.throws(() => languageOf({ language: 'basic' }), /no language "basic". Use one of "aseba"/);
    for (const source of [{ language: 'javascript' }, { file: 'A.MJS' }])
      assert.throws(() => languageOf(source), /JavaScript has no sandbox/);
  });
});
