import assert from 'node:assert/strict';
import { objectionTo } from '../../src/session/policy.js';
import { compileFor } from '../../src/session/task/play.js';
import { TableQueue } from '../../src/session/task/table-queue.js';
import { startRig } from '../support/rig.js';
import { thymio } from '../support/worlds.js';

const ELEMENTS = [
  thymio('R', 30, 50),
  thymio('Spare', 30, 150),
  { type: 'zone', name: 'goal', x: 50, y: 30, sizex: 40, sizey: 40 },
  { type: 'task', title: 'Go', seconds: 4, checks: [{ visit: ['goal'] }, { noContact: true }] },
];
const FORWARD = { file: 'program.aesl', text: 'motor.left.target = 250\nmotor.right.target = 250' };
const IDLE = { file: 'program.aesl', text: 'var a' };

async function table(beforeCompiling = () => undefined) {
  const rig = await startRig(ELEMENTS, { real: { R: {} } });
  const queue = new TableQueue(rig.session, async (program, robot) => {
    await beforeCompiling(rig);
    return compileFor(rig.session, robot, program);
  });
  await compileFor(rig.session, 'R', IDLE);
  const marks = [];
  const add = (pupil, program = FORWARD, more = {}) =>
    queue.add({ pupil, program, ...more, onMarked: ({ status }, real) => marks.push([pupil, status, real]) });
  const until = async (isDone) => {
    for (let tenths = 0; !isDone(); tenths++) {
      assert.ok(tenths < 600, JSON.stringify(queue.state));
      await rig.clock.advance(0.1);
    }
  };
  const untilMoving = (phase) => until(() => queue.state.phase === phase && rig.targets('R').some(Boolean));
  async function assertStaysStill() {
    await rig.clock.advance(0.5);
    for (let tenths = 0; tenths < 40; tenths++) {
      assert.deepEqual(rig.targets('R'), [0, 0]);
      await rig.clock.advance(0.1);
    }
    assert.equal(queue.state.phase, 'paused');
  }
  return { ...rig, queue, marks, add, until, untilMoving, assertStaysStill };
}

describe('the queue for the table', () => {
  it('moves nothing until it is started, and then drives home between turns and marks each', async () => {
    const { queue, add, marks, until, truePose, assertStaysStill, targets } = await table();
    add('Ada');
    add('Ben', IDLE);
    await assertStaysStill();
    queue.start();
    await until(() => marks.length === 1);
    assert.ok(truePose('R').x > 50);
    await until(() => marks.length === 2);
    assert.deepEqual(marks, [
      ['Ada', 'passed', true],
      ['Ben', 'failed', true],
    ]);
    assert.ok(Math.abs(truePose('R').x - 30) < 5);
    assert.deepEqual([queue.state, targets('R')], [{ phase: 'waiting', reason: null, pupils: [] }, [0, 0]]);
  });

  const STOPS = {
    'the teacher pauses it': ({ queue }) => queue.pause(),
    'the emergency stop is set and lifted at once': ({ bridge }) => (bridge.stop(), bridge.resume()),
    'the robot is released': ({ bridge }) => bridge.robot('R').release('test'),
    'the world is edited': ({ bridge }) => bridge.edit(bridge.world),
    'the arena is reset': ({ bridge }) => bridge.reset(),
    'the control loop stalls': ({ bridge }) => bridge.haltPhysical(),
    'the robot sees the table’s edge': ({ bridge }) => bridge.robot('R').halt('table edge'),
    async 'the link is lost for a while'({ cables, clock, untilOnline }) {
      cables.R.unplug();
      await clock.advance(3);
      cables.R.plugIn();
      await untilOnline('R');
    },
  };
  for (const phase of ['running', 'homing'])
    for (const [cause, stop] of Object.entries(STOPS))
      it(`stops, pauses and keeps the turn if ${cause} while ${phase}`, async () => {
        const rig = await table();
        if (phase === 'homing') rig.add('First');
        rig.add('Ada');
        rig.queue.start();
        await rig.untilMoving(phase);
        await stop(rig);
        await rig.assertStaysStill();
        assert.deepEqual(rig.queue.state.pupils, ['Ada']);
        assert.equal(rig.marks.length, phase === 'homing' ? 1 : 0);
      });

  it('starts no program after a stop that came while it was compiled, and plays the turn on the next start', async () => {
    let stops = 1;
    const rig = await table(({ bridge }) => stops-- > 0 && (bridge.stop(), bridge.resume()));
    rig.add('Ada');
    rig.queue.start();
    await rig.until(() => stops === 0);
    await rig.assertStaysStill();
    assert.match(rig.queue.state.reason, /emergency stop/);
    rig.queue.start();
    await rig.until(() => rig.marks.length === 1);
  });

  it('sends no robot home if clearing the table had to stop one', async () => {
    const rig = await table();
    rig.add('Ada');
    rig.queue.start();
    rig.drive('R', 10);
    await rig.until(() => rig.queue.state.phase === 'paused');
    await rig.assertStaysStill();
  });

  it('does not start during the emergency stop', async () => {
    const { queue, bridge } = await table();
    bridge.stop();
    assert.throws(() => queue.start(), /emergency stop/);
  });

  it('gives no real robot to a program from an address that is not allowed', async () => {
    const { queue, add, assertStaysStill } = await table();
    add('Ada', FORWARD, { virtualOnly: true });
    queue.start();
    await assertStaysStill();
  });

  it('stops the robot of a pupil who leaves in her turn, and goes on', async () => {
    const { queue, add, untilMoving, until, clock, targets, marks } = await table();
    add('Ada');
    add('Ben');
    add('Ada');
    assert.deepEqual(queue.state.pupils, ['Ada', 'Ben']);
    queue.start();
    await untilMoving('running');
    assert.throws(() => add('Ada'), /has begun/);
    queue.remove('Ada');
    await clock.advance(0.3);
    assert.deepEqual(targets('R'), [0, 0]);
    await until(() => marks.length > 0);
    assert.deepEqual(marks, [['Ben', 'passed', true]]);
  });

  it('takes every robot from the pupils until it pauses', async () => {
    const { queue, bridge, drive } = await table();
    const lease = drive('Spare', 5);
    const ben = { role: 'pupil', label: 'Ben', group: 'Ben', address: '10.0.0.1' };
    const verdicts = () =>
      ['R', 'Spare'].map((robot) => objectionTo(ben, 'drive', { arena: bridge, robot })?.code);
    queue.start();
    assert.deepEqual([lease.held, ...verdicts()], [false, 'busy', 'busy']);
    queue.pause();
    assert.deepEqual(verdicts(), [undefined, undefined]);
  });
});
