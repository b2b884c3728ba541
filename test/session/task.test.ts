import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compose } from '../../src/geometry/pose.js';
import { Figure, rectangle } from '../../src/geometry/shape.js';
import { record } from '../../src/recording/record.js';
import { viewWorld } from '../../src/servers/web/views.js';
import { openLockstep, playTask, startAttempt } from '../../src/session/task/play.js';
import { Random } from '../../src/support/random.js';
import { editWorld } from '../../src/world/edit.js';
import { parseWorld } from '../../src/world/load.js';
import { inLanguage } from '../../src/world/world.js';
import { zoneContains, zoneMeetsFigure } from '../../src/world/zones.js';
import { replayOf } from '../recording/stage.js';
import { temporaryFolder } from '../support/processes.js';
import { startRig } from '../support/rig.js';
import { box, thymio, worldOf, worldText } from '../support/worlds.js';

const python = (...lines) => ({ file: 'a.py', text: ['import robot', ...lines].join('\n') });
const aseba = (text) => ({ file: 'a.aesl', text });
const zone = (name, x, sizex = 10) => ({ type: 'zone', name, x, y: 30, sizex, sizey: 40 });
const task = (checks, more = {}) => ({ type: 'task', title: 'Test', seconds: 12, checks, ...more });
const ZONES = [zone('near', 40), zone('far', 70), zone('home', 0, 30)];
const worldWith = (checks, ...more) => worldOf([thymio('A', 20, 50), ...ZONES, task(checks), ...more]);
const play = (checks, program, ...more) => playTask(worldWith(checks, ...more), program, 1);
const codesOf = ({ checks }) => checks.map(({ status, reason }) => reason?.code ?? status);
const AHEAD = python('robot.drive(10, 10)', 'robot.wait(99)');

describe('a task', () => {
  let folder;
  before(() => (folder = mkdtempSync(join(tmpdir(), 'task-'))));
  after(() => rmSync(folder, { recursive: true }));
  const load = (elements) => parseWorld(worldText(elements), join(folder, 'world.json'));

  it('gives each check its points, and ends a second after the program', async () => {
    const result = await play([{ stopIn: 'near', points: 2 }, { noContact: true }], python('robot.move(25)'));
    assert.deepEqual([result.status, result.points, result.reason], ['passed', 3, null]);
    assert.ok(result.time > 3 && result.time < 4.5, `${result.time}`);
  });

  it('counts a robot as in a zone when only its nose is', async () => {
    assert.equal((await play([{ stopIn: 'near' }], python('robot.move(13)'))).status, 'passed');
    assert.deepEqual(codesOf(await play([{ stopIn: 'near' }], python('robot.move(11)'))), ['not-in-zone']);
  });

  it('takes neither a pause in the zone nor a spin there for a stop', async () => {
    const pause = python('robot.move(25)', 'robot.wait(3)', 'robot.move(25)');
    assert.deepEqual(codesOf(await play([{ stopIn: 'near' }], pause)), ['not-in-zone']);
    const spin = python('robot.move(25)', 'robot.drive(-5, 5)', 'robot.wait(99)');
    assert.deepEqual(codesOf(await play([{ stopIn: 'near' }], spin)), ['not-stopped']);
  });

  it('wants visits in their order', async () => {
    const { checks } = await play([{ visit: ['near', 'far'] }, { visit: ['far', 'near'] }], AHEAD);
    assert.deepEqual([checks[0].status, Math.round(checks[0].time)], ['passed', 4]);
    assert.deepEqual(checks[1], {
      ...{ status: 'failed', time: 12, progress: 1 },
      reason: {
        code: 'not-visited',
        values: { zone: 'near', number: '2', count: '2' },
        text: 'The robot did not reach “near”, which is number 2 of 2.',
      },
    });
  });

  it('says when each check failed, and gives the first as its reason', async () => {
    const checks = [{ noContact: true }, { stayOut: 'far' }, { stayIn: 'home' }];
    const result = await play(checks, AHEAD, box(90, 30, 5, 40));
    assert.deepEqual(codesOf(result), ['touched-body', 'entered-zone', 'left-zone']);
    assert.deepEqual(
      result.checks.map(({ time }) => Math.round(time)),
      [6, 4, 1],
    );
    assert.deepEqual([result.reason.code, result.points, Math.round(result.time)], ['left-zone', 0, 6]);
  });

  it('names what the robot touched', async () => {
    const touch = [{ noContact: true }];
    assert.equal((await play(touch, AHEAD, thymio('B', 60, 50))).reason.text, 'The robot touched B.');
    assert.equal((await play(touch, python('robot.move(-30)'))).reason.code, 'touched-wall');
  });

  it('wants a body to lie in its zone at the end', async () => {
    const crate = { ...box(35, 47, 6, 6, 50), name: 'Crate' };
    const bring = async (cm) =>
      codesOf(await play([{ bring: 'crate', to: 'far' }], python(`robot.move(${cm}, 5)`), crate));
    assert.deepEqual([await bring(20), await bring(40)], [['not-brought'], ['passed']]);
  });

  it('plays the other robots’ programs from their text, and can ask for a win', async () => {
    writeFileSync(join(folder, 'b.py'), AHEAD.text);
    const { world } = load([
      { ...thymio('B', 20, 62), program: 'b.py' },
      ...[thymio('A', 20, 40), ...ZONES, task([{ win: true }])],
      { type: 'match', rule: 'reach', zone: 'far' },
    ]);
    rmSync(join(folder, 'b.py'));
    assert.equal((await playTask(world, python('robot.move(60, 15)'), 1)).status, 'passed');
    assert.equal((await playTask(world, python(), 1)).reason.text, 'B won the match.');
  });

  it('fails the open checks of a program that fails or hangs, and keeps what it has passed', async () => {
    const checks = [{ visit: ['near'] }, { noContact: true }];
    const result = await play(checks, python('robot.move(25)', '1 / 0'));
    assert.deepEqual(codesOf(result), ['passed', 'program-failed']);
    assert.deepEqual([result.status, result.points, result.reason.values.line], ['failed', 1, '3']);
    assert.match(
      (await play(checks, aseba('var a\nwhile a == 0 do a = 0 end'))).reason.text,
      /it hung for 3 s/,
    );
  });

  it('stops the wheels when it ends, and is the same after a restart as in a new session', async () => {
    const world = worldWith([{ visit: ['far'] }]);
    const session = openLockstep(world, 9);
    const program = aseba('motor.left.target = 300\nmotor.right.target = 300');
    for (const seed of [2, 3]) {
      const attempt = await startAttempt(session, program, { seed });
      assert.deepEqual(codesOf(attempt.state), ['open']);
      session.advance(12);
      assert.deepEqual(attempt.state, await playTask(world, program, seed));
      assert.deepEqual(session.bridge.state().robots[0].command, [0, 0]);
    }
  });

  const INTERRUPTIONS = {
    'emergency stop': ({ bridge }) => bridge.stop(),
    'was reset': ({ bridge }) => bridge.restart(),
    'world was changed': ({ bridge }) => bridge.edit(bridge.world),
    'moved by hand': ({ bridge }) => bridge.placeRobot('A', { x: 75, y: 50, angle: 0 }, 0, true),
    'was stopped': ({ programs }) => programs.stopAll(),
  };
  for (const [words, interrupt] of Object.entries(INTERRUPTIONS))
    it(`has no mark, and stops the wheels, after "${words}"`, async () => {
      const session = openLockstep(worldWith([{ visit: ['far'] }]), 1);
      const attempt = await startAttempt(session, AHEAD);
      session.advance(1);
      await assert.rejects(startAttempt(session, AHEAD), /under way/);
      interrupt(session);
      session.advance(0.1);
      assert.equal(attempt.state.status, 'interrupted');
      assert.match(attempt.state.reason.text, new RegExp(words));
      assert.deepEqual(session.bridge.state().robots[0].command, [0, 0]);
    });

  it('carries its starter as text, and lets no edit name another file', () => {
    writeFileSync(join(folder, 'start.py'), 'import robot\n');
    const loaded = load([thymio('A', 20, 50), task([{ noContact: true }], { starter: 'start.py' })]);
    assert.deepEqual(loaded.world.task.starter, { file: 'start.py', text: 'import robot\n' });
    assert.deepEqual(editWorld(loaded, loaded.elements).world.task, loaded.world.task);
    const other = loaded.elements.map((each) => (each.starter ? { ...each, starter: 'other.py' } : each));
    assert.throws(() => editWorld(loaded, other), /did not name/);
  });

  it('names each fault of its element', () => {
    const faults = [
      [task([{ stopIn: 'neer' }]), /no zone "neer". Did you mean "near"/],
      [task([{ stopin: 'near' }]), /unknown field "stopin"/],
      [task([{ points: 2 }]), /needs one of "stopIn"/],
      [task([{ stopIn: 'near', noContact: true }]), /Make two checks/],
      [task([{ bring: 'wall' }]), /go together/],
      [task([{ bring: 'ball', to: 'far' }]), /no body "ball"/],
      [task([{ bring: 'wall', to: 'far' }]), /is fixed/],
      [task([{ win: true }]), /Add a "match"/],
      [task([]), /at least 1 items/],
      [task([{ noContact: true }], { robot: 'Z' }), /no robot "Z"/],
      [task([{ noContact: true }], { title: { french: 'Bonjour' } }), /title/],
      [task([{ noContact: true }], { starter: 'none.py' }), /none.py: cannot be read/],
      [task([{ noContact: true }], { starter: 'a.js' }), /no sandbox/],
    ];
    const wall = { ...box(90, 30, 5, 40), name: 'wall' };
    for (const [element, message] of faults)
      assert.throws(() => load([thymio('A', 20, 50), wall, ...ZONES, element]), message);
    assert.throws(() => load([task([{ noContact: true }])]), /no robot to carry it out/);
  });

  it('picks the nearest language of a text', () => {
    const texts = { fr: 'a', en: 'b', 'de-CH': 'c' };
    const picked = ['fr-CA', 'de', 'it'].map((language) => inLanguage(texts, language));
    assert.deepEqual([...picked, inLanguage({ es: 'd' }, 'it'), inLanguage('e', 'fr')], [...'acbde']);
  });

  it('finds a figure in a zone whenever a point of it is', () => {
    const random = new Random(1);
    const corners = [
      { x: 0, y: 0 },
      { x: 3, y: 0 },
      { x: 0, y: 2 },
    ];
    const area = { shape: 'polygon', centre: { x: 1, y: 0.7 }, corners };
    for (let trial = 0; trial < 300; trial++) {
      const pose = { x: random.uniform(-12, 12), y: random.uniform(-12, 12), angle: random.uniform(0, 7) };
      const hasPointInside = (margin) => {
        for (let x = -10 - margin; x <= 10 + margin; x += 0.2)
          for (let y = -2 - margin; y <= 2 + margin; y += 0.2)
            if (zoneContains(area, compose(pose, { x, y, angle: 0 }))) return true;
        return false;
      };
      const meets = zoneMeetsFigure(area, new Figure(rectangle(20, 4), pose));
      assert.equal(hasPointInside(meets ? 0.6 : 0), meets, JSON.stringify(pose));
    }
  });
});

describe('a task beyond a simulation', () => {
  const CHECKS = [{ stopIn: 'near', text: { fr: 'Gare-toi' } }, { noContact: true }];

  it('marks a real robot by the same checks, and gives no mark once its link is lost', async () => {
    const elements = [thymio('A', 20, 50), ...ZONES, task(CHECKS), box(70, 30, 5, 40)];
    const rig = await startRig(elements, { real: { A: {} } });
    const attemptOf = async (program, seconds) => {
      const attempt = await startAttempt(rig.session, program);
      await rig.clock.advance(seconds);
      return attempt;
    };
    assert.deepEqual(codesOf((await attemptOf(python('robot.move(25)'), 5)).state), ['passed', 'passed']);
    assert.deepEqual(codesOf((await attemptOf(AHEAD, 13)).state), ['not-in-zone', 'touched-body']);
    assert.deepEqual(rig.bridge.state().robots[0].device.sent, [0, 0]);
    const attempt = await attemptOf(python('robot.move(-30)'), 1);
    rig.cables.A.unplug();
    await rig.clock.advance(1);
    assert.equal(attempt.state.status, 'interrupted');
    await rig.clock.settle(rig.session.close());
  });

  it('is in the state, in the viewer’s world and in a recording', async () => {
    const session = openLockstep(worldWith(CHECKS), 1);
    const { path } = await record(session, join(temporaryFolder(), 'run.mcap'));
    assert.equal(session.bridge.state().task, undefined);
    const attempt = await startAttempt(session, python('robot.move(5)'));
    session.advance(3);
    assert.deepEqual(session.bridge.state().task, attempt.state);
    await session.close();
    const replay = await replayOf(path);
    await replay.seek(2.5);
    assert.equal(replay.state().task.reason.code, 'not-in-zone');
    assert.deepEqual(replay.state().task, attempt.state);
    const { title, checks } = viewWorld(replay.world, 1).task;
    assert.deepEqual([inLanguage(title, 'de'), checks[0].text], ['Test', { fr: 'Gare-toi' }]);
  });
});
