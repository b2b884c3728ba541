import assert from 'node:assert/strict';
import { compile } from '../../../src/aseba/compiler/compile.js';
import { firstFreeAddress } from '../../../src/aseba/description.js';
import { BUTTONS, thymioMachine } from '../../../src/aseba/thymio/firmware.js';
import { CARD_WORDS, MOST_FILES, SdCard } from '../../../src/aseba/thymio/sd-card.js';
import { Session } from '../../../src/session/session.js';
import { assertNear } from '../../support/assertions.js';
import { ManualClock } from '../../support/manual-clock.js';
import { recordingLog } from '../../support/rig.js';
import { box, epuck, thymio, worldOf } from '../../support/worlds.js';
import { CLIENT, load, startRobot, wheels, write } from './rig.js';

const WANDER = `var r[2]
timer.period[0] = 130
onevent timer0
call math.rand(r)
${wheels('r[0] / 80', 'r[1] / 80')}`;

function lockstep(elements = [thymio('A', 50, 50), thymio('B', 50, 150)], settings = {}) {
  const options = { lockstep: true, clock: new ManualClock(), log: recordingLog(), ...settings };
  const session = new Session(worldOf(elements), options);
  const { bridge, programs } = session;
  const poses = () => bridge.robots.map(({ body }) => body.pose);
  return { session, bridge, programs, poses };
}

for (const link of ['virtual', 'cable']) {
  describe(`a program on a Thymio that is ${link === 'cable' ? 'on a cable' : link}`, () => {
    for (const init of ['', 'n = 0']) {
      it(`gets no event for what was done to the robot before its start, ${init ? 'with' : 'without'} code at the top`, async () => {
        const { target, clock, robot } = await startRobot(link);
        const handlers = ['button.forward', 'tap', 'rc5'].map((event) => `onevent ${event}\nn++`);
        load(target, ['var n', init, ...handlers].join('\n'));
        await clock.advance(0.2);
        (robot?.node ?? target).tap();
        target.press('forward');
        target.remoteControl(0, 80);
        await clock.advance(1);
        target.run();
        await clock.advance(0.5);
        assert.deepEqual(target.read('n'), [0]);
        target.tap();
        await clock.advance(0.1);
        assert.deepEqual(target.read('n'), [1]);
      });
    }

    it('is loaded paused, and is run, paused, stopped and run again from its beginning', async () => {
      const { target, clock, state } = await startRobot(link);
      const states = [];
      target.on('state', (now) => states.push(now));
      load(target, `var turns = 0\n${wheels(200)}onevent prox\nturns++`);
      const after = async (action) => {
        action();
        await clock.advance(0.5);
        return [target.read('turns')[0], Math.round(state('R').command[0])];
      };
      assert.deepEqual(await after(() => undefined), [0, 0]);
      // As on the robot, the `prox` event that came during the pause is still pending.
      assert.deepEqual(await after(() => target.run()), [6, 7]);
      assert.deepEqual(await after(() => target.pause()), [6, 0]);
      assert.equal((await after(() => target.run()))[1], 7);
      assert.equal((await after(() => target.stop()))[1], 0);
      assert.deepEqual([target.ending.kind, state('R').free], ['stopped', true]);
      assert.deepEqual(await after(() => target.run()), [5, 7]);
      assert.deepEqual(states, ['paused', 'running', 'paused', 'running', 'stopped', 'paused', 'running']);
    });

    it('says in which line it failed', async () => {
      const { target, run, state } = await startRobot(link);
      run(`var list[3]\nvar index = -1\n${wheels(100)}list[index] = 0`);
      assert.deepEqual(
        [target.state, target.ending.kind, target.ending.line, target.ending.reason, state('R').command],
        ['stopped', 'failed', 5, 'it failed in line 5 (index -1 in an array of 3)', [0, 0]],
      );
    });

    it('exchanges variables and events, and knows the source of an event', async () => {
      const { target, run } = await startRobot(link);
      const heard = [];
      target.on(
        'message',
        ({ type, id, args }) => type === 'userEvent' && heard.push([events[id].name, args]),
      );
      const events = [
        { name: 'ask', size: 1 },
        { name: 'answer', size: 2 },
      ];
      run('var gain\nonevent ask\nemit answer [gain * event.args[0], event.source]', { events });
      write(target, 'gain', [3]);
      target.receive({ type: 'userEvent', source: 0, id: 0, args: [7] }, CLIENT);
      target.receive({ type: 'userEvent', source: 9, id: 0, args: [1] }, CLIENT);
      assert.deepEqual(heard, [
        ['answer', [21, 0]],
        ['answer', [3, 9]],
      ]);
      assert.deepEqual(target.variables().get('gain'), [3]);
      assert.throws(() => target.read('gian'), /no variable "gian".*gain/);
    });

    it('may fill all 1,534 words and 512 variables, sent last chunk first', async () => {
      const { target, clock } = await startRobot(link);
      const { bytecode } = compile(
        `var all[512]\n${'all[511]++\n'.repeat(382)}all[0] = 7`,
        target.description,
      );
      assert.equal(bytecode.length, 1534);
      const send = (message) => target.receive({ source: 0, target: 1, ...message }, CLIENT);
      for (let start = 1280; start >= 0; start -= 256)
        send({ type: 'setBytecode', start, words: bytecode.slice(start, start + 256) });
      send({ type: 'run' });
      await clock.advance(0.05);
      const replies = [];
      target.on('message', ({ values }) => replies.push(...values));
      for (const word of [0, 511])
        send({ type: 'getVariables', start: firstFreeAddress(target.description) + word, count: 1 });
      assert.deepEqual(replies, [7, 382]);
    });

    it('reads exactly 0 out of range', async () => {
      const { target, run, clock } = await startRobot(link, { noise: true });
      run(
        'var seen = 0\nvar i\nonevent prox\nfor i in 0:6 do\nif prox.horizontal[i] > 0 then seen++ end\nend',
      );
      await clock.advance(3);
      assert.deepEqual(target.read('seen'), [0]);
    });

    it('gets every press and release, in `button.*`, `buttons` and `prox` alike', async () => {
      const { target, run, clock } = await startRobot(link);
      const handlers = BUTTONS.map(
        (name, k) => `onevent button.${name}\nedges[${k}] += 1 + 9 * button.${name}`,
      );
      run(`var edges[5]\nvar polled[2]\n${handlers.join('\n')}
        onevent buttons\nwhen button.left == 1 do polled[0]++ end
        onevent prox\nwhen button.left == 1 do polled[1]++ end`);
      for (const button of BUTTONS) target.press(button);
      target.press('center');
      await clock.advance(0.6);
      target.press('right', true);
      await clock.advance(1);
      assert.deepEqual(
        [target.read('edges'), target.read('polled')],
        [
          [11, 11, 22, 11, 21],
          [1, 1],
        ],
      );
      target.press('right', false);
      await clock.advance(0.1);
      assert.deepEqual(target.read('button.right'), [0]);
      assert.throws(() => Array.from({ length: 100 }, () => target.press('left')), { code: 'too-frequent' });
    });

    it('feels a tap, hears a clap above its threshold, and gets a remote control’s keys', async () => {
      const { target, run, clock } = await startRobot(link);
      run(
        'var got[4]\nonevent tap\ngot[0]++\nonevent mic\ngot[1] += mic.intensity\nonevent rc5\ngot[2:3] = [rc5.address, rc5.command]',
      );
      target.clap();
      await clock.advance(0.05);
      write(target, 'mic.threshold', [250]);
      target.clap();
      target.tap();
      target.remoteControl(3, 80);
      await clock.advance(0.3);
      assert.deepEqual([target.read('got'), target.read('mic.intensity')], [[1, 255, 3, 80], [0]]);
    });

    it('writes, seeks and reads its SD card', async () => {
      const { target, run, clock, robot } = await startRobot(link);
      run(`var data[80]\nvar back[90]\nvar status[6]\nvar i
        for i in 0:79 do data[i] = -i end
        call sd.write(data, status[0])\ncall sd.open(7, status[1])\ncall sd.write(data, status[2])
        call sd.write([5, 6], status[3])\ncall sd.seek(2, status[4])\ncall sd.read(back, status[5])`);
      await clock.advance(1);
      const written = [...Array.from({ length: 80 }, (_, index) => 0 - index), 5, 6];
      assert.deepEqual([target.read('status'), target.read('sd.present')], [[0, 0, 80, 2, 0, 80], [1]]);
      assert.deepEqual(target.read('back').slice(0, 81), [...written.slice(2), 0]);
      if (robot) assert.deepEqual(robot.card.files.get(7), written);
    });

    it('is not ended by a read beyond its variables', async () => {
      const { target, run } = await startRobot(link);
      run(wheels(100));
      const read = { type: 'getVariables', source: 0, target: 1, start: 600, count: 100 };
      assert.throws(() => target.receive(read, CLIENT), /not within/);
      assert.equal(target.state, 'running');
    });

    it('belongs to whoever has locked the robot, but its buttons and its stop do not', async () => {
      const { target, bridge, clock } = await startRobot(link);
      bridge.robot('R').lock({ client: CLIENT, onLost: () => undefined });
      const source = `onevent button.forward\n${wheels(100)}`;
      assert.throws(() => load(target, source), { code: 'busy' });
      load(target, source, {}, CLIENT);
      target.run(CLIENT);
      const other = { label: 'another' };
      for (const act of [
        () => target.stop(other),
        () => target.pause(other),
        () => write(target, 'motor.left.target', [1], other),
      ])
        assert.throws(act, { code: 'busy' });
      target.press('forward');
      await clock.advance(0.1);
      assert.ok(bridge.robot('R').command.left > 0);
      target.stop();
      assert.equal(bridge.robot('R').command.left, 0);
    });

    it('never brings back a speed that was set by hand before a stop', async () => {
      const { target, bridge, run, state } = await startRobot(link);
      const commandAfter = (act) => (act(), state('R').command.map(Math.round));
      const forwards = () =>
        ['left', 'right'].forEach((wheel) => write(target, `motor.${wheel}.target`, [300]));
      forwards();
      bridge.stop();
      assert.throws(forwards, /emergency stop/);
      bridge.resume();
      assert.deepEqual(
        commandAfter(() => write(target, 'motor.right.target', [30])),
        [0, 1],
      );
      assert.deepEqual(
        commandAfter(() => target.stop()),
        [0, 0],
      );
      run('onevent tap');
      target.stop();
      forwards();
      assert.deepEqual(
        commandAfter(() => target.receive({ type: 'run', source: 0, target: 1 }, CLIENT)),
        [0, 0],
      );
    });

    it('cannot be started during the emergency stop', async () => {
      const { target, run, bridge, session } = await startRobot(link);
      run(wheels(100));
      bridge.stop();
      assert.deepEqual(target.ending, { kind: 'ended', reason: 'emergency stop' });
      for (const start of [
        () => target.run(),
        () => target.reset(),
        () => run(''),
        () => session.programs.resetAll(),
      ])
        assert.throws(start, /emergency stop/);
    });
  });
}

describe('a session’s programs', () => {
  it('give the same run for the same seed, however they were started', () => {
    const { session, bridge, programs, poses } = lockstep(undefined, { seed: 5 });
    const after = (start) => (start(), session.advance(2.345), session.advance(0.005), poses());
    const first = after(() => programs.all.forEach((target) => (load(target, WANDER), target.run())));
    assert.notDeepEqual(programs.of('A').read('r'), programs.of('B').read('r'));
    assert.notDeepEqual(
      after(() => bridge.restart(6)),
      first,
    );
    assert.deepEqual(
      after(() => bridge.restart(5)),
      first,
    );
    assert.deepEqual(
      after(() => (bridge.restart(5), programs.startAll())),
      first,
    );
  });

  it('draw numbers that do not depend on the other robots', () => {
    const [alone, second] = [[], [thymio('Z', 150, 150)]].map((others) => {
      const { programs } = lockstep([...others, thymio('A', 50, 50)]);
      load(programs.of('A'), 'var r[3]\ncall math.rand(r)');
      programs.startAll();
      return programs.of('A').read('r');
    });
    assert.deepEqual(alone, second);
  });

  it('try a failed one again at a restart, and leave a stopped one and a paused one', () => {
    const { session, bridge, programs } = lockstep(
      ['A', 'B', 'C'].map((name, k) => thymio(name, 50, 50 + 50 * k)),
    );
    for (const target of programs.all) load(target, 'var zero = 0\nonevent tap\nzero = 1 / zero');
    programs.startAll();
    programs.of('A').tap();
    programs.of('B').stop();
    programs.of('C').pause();
    session.advance(0.1);
    assert.equal(programs.of('A').ending.kind, 'failed');
    bridge.restart();
    assert.deepEqual(
      programs.all.map(({ state }) => state),
      ['running', 'stopped', 'paused'],
    );
  });

  it('start together, but for one whose robot a client has taken since', () => {
    const { bridge, programs } = lockstep();
    for (const target of programs.all) {
      load(target, wheels(100));
      target.stop();
    }
    bridge.take('B', { label: 'a client', kind: 'console' });
    programs.resetAll();
    programs.startAll();
    assert.deepEqual([programs.of('A').state, programs.of('B').state], ['running', 'stopped']);
  });

  it('stay with their robots in another world, whatever their places in it', () => {
    const { bridge, programs } = lockstep();
    const target = programs.of('B');
    load(target, 'var id\nid = _id');
    bridge.load(worldOf([epuck('E', 9, 9), thymio('B', 50, 150), box(1, 100, 2, 2)]));
    programs.of('B').run();
    assert.deepEqual([programs.aseba.all, target.nodeId, target.read('id')], [[target], 1, [1]]);
    assert.throws(() => programs.aseba.of('E'), /not a Thymio/);
  });

  it('step no robot that has neither a program nor a client', () => {
    const { programs } = lockstep();
    const [target] = programs.all;
    const needs = [];
    for (const act of [
      () => target.variables(),
      () => target.receive({ type: 'listNodes', source: 0, version: 5 }, CLIENT),
      () => target.forget(CLIENT),
      () => load(target, ''),
      () => target.stop(),
    ]) {
      act();
      needs.push(target.needsSteps);
    }
    assert.deepEqual(needs, [false, true, false, true, false]);
  });

  it('hear a script’s message by prox.comm', () => {
    const { bridge, programs } = lockstep([thymio('A', 50, 50), epuck('E', 80, 50)]);
    load(programs.of('A'), 'call prox.comm.enable(1)');
    programs.startAll();
    bridge.messages.send(bridge.robot('E').body, 41.7);
    assert.deepEqual(programs.of('A').read('prox.comm.rx'), [42]);
  });

  it('empty a card that is kept in memory at a restart, and only then', () => {
    const { bridge, programs } = lockstep();
    const target = programs.of('A');
    load(
      target,
      'var n = 0\nvar s\ncall sd.open(0, s)\ncall sd.read(n, s)\nn++\ncall sd.seek(0, s)\ncall sd.write(n, s)',
    );
    const counts = [() => target.run(), () => programs.startAll(), () => bridge.restart()].map(
      (start) => (start(), target.read('n')[0]),
    );
    assert.deepEqual(counts, [1, 2, 1]);
  });

  it('fill a card and no more', () => {
    const card = new SdCard();
    for (let number = 0; number < MOST_FILES; number++) assert.equal(card.open(number), 0);
    assert.deepEqual([card.open(MOST_FILES), card.open(0)], [-1, 0]);
    assert.deepEqual([card.write(new Array(CARD_WORDS).fill(1)), card.write([1])], [CARD_WORDS, 0]);
  });

  it('are refused if they were compiled for a robot whose variables lie elsewhere', async () => {
    const { target } = await startRobot('cable');
    assert.throws(() => target.load(compile('var x', thymioMachine(14))), /compiled for another robot/);
  });

  it('keep a real robot going for the client that set its wheels and polls, and for no other', async () => {
    const { target, clock, targets } = await startRobot('cable');
    let poller = CLIENT;
    clock.every(0.1, () =>
      target.receive({ type: 'getVariables', source: 0, target: 1, start: 0, count: 1 }, poller),
    );
    write(target, 'motor.left.target', [100]);
    await clock.advance(6);
    assertNear(targets('R'), [3.3, 0], 0.05);
    poller = { label: 'a stranger' };
    await clock.advance(5.2);
    poller = CLIENT;
    await clock.advance(0.5);
    assert.deepEqual(targets('R'), [0, 0]);
  });
});
