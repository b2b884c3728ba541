import assert from 'node:assert/strict';
import { Decoder } from '../../../src/aseba/codec.js';
import { jump } from '../../../src/aseba/guard/assembler.js';
import { assertNear } from '../../support/assertions.js';
import { program, push, store } from '../../support/thymio-bench.js';
import { box } from '../../support/worlds.js';
import { CLIENT, startRobot, wheels, write } from './rig.js';

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** Where the robot truly is at each half second. */
async function pathOf(link, source, seconds, options = {}) {
  const { run, clock, pose } = await startRobot(link, options);
  const path = [];
  run(source);
  for (let time = 0; time < seconds; time += 0.5) path.push((await clock.advance(0.5), { ...pose() }));
  return path;
}

describe('a program for a real Thymio', () => {
  const DANCE = `var k = 0\nvar left[4] = [300, -150, 420, 0]\nvar right[4] = [300, 150, 420, 0]
    timer.period[0] = 730\n${wheels('left[0]', 'right[0]')}
    onevent timer0\nif k < 3 then k++ end\n${wheels('left[k]', 'right[k]')}`;

  it('ends a timed move within 2 mm of a virtual robot’s on a cable, and 1 cm on the radio', async () => {
    const end = async (link, options) => (await pathOf(link, DANCE, 3, options)).at(-1);
    const wanted = await end('virtual');
    assertNear(distance(await end('cable'), wanted), 0, 0.2);
    for (let lossSeed = 1; lossSeed <= 8; lossSeed++)
      assertNear(distance(await end('radio', { lossSeed }), wanted), 0, 1);
  });

  // The model has 0.0332 cm/s a unit, and the shipped profile 0.033.
  for (const [speed, sent] of [
    [15, 15],
    [100, 101],
    [400, 402],
    [497, 500],
  ]) {
    it(`sends the target ${speed} as ${sent}, and is still within 2 mm after 8 s`, async () => {
      const source = `timer.period[0] = 8000\n${wheels(speed)}onevent timer0\n${wheels(0)}`;
      const { run, clock, pose, robot } = await startRobot('cable');
      run(source);
      await clock.advance(1);
      assert.deepEqual(robot.variable('motor.left.target'), [sent]);
      await clock.advance(8);
      assertNear(distance(pose(), (await pathOf('virtual', source, 9)).at(-1)), 0, 0.2);
    });
  }

  it('takes the same path round a virtual wall as on a virtual robot', async () => {
    const source = `onevent prox\n${wheels('200 + prox.horizontal[1] / 25', '200 - prox.horizontal[1] / 12')}`;
    const options = { elements: [box(60, 112, 100, 2, -1, -30)] };
    const [virtual, real] = [
      await pathOf('virtual', source, 10, options),
      await pathOf('cable', source, 10, options),
    ];
    assert.ok(virtual.at(-1).angle < -0.4, 'the wall turned it');
    virtual.forEach((pose, index) => assertNear(distance(pose, real[index]), 0, 1));
  });

  const HOSTILE = {
    'an endless loop': `var on = 1\n${wheels(300)}while on == 1 do end`,
    'a handler that outlasts its period': `var n\nonevent buttons\n${wheels(300)}for n in 0:30000 do end`,
    'hand-assembled bytecode': ({ description }) =>
      program(description, { init: [push(300), store(86), push(300), store(87), jump(-4)] }),
  };
  for (const [name, source] of Object.entries(HOSTILE)) {
    it(`stops within 0.5 s of the host’s death if it is ${name}`, async () => {
      const { run, target, clock, freeze, targets, robot } = await startRobot('cable', {
        emulator: { stepTime: 10 },
      });
      if (typeof source === 'string') run(source);
      else {
        target.load({ bytecode: source(target), lines: [], variables: new Map(), events: [] });
        target.run();
      }
      await clock.advance(1);
      assertNear(targets('R'), [10, 10], 0.1);
      freeze(Infinity);
      await clock.advance(0.51);
      const travel = robot.chassis.travel.left;
      await clock.advance(3);
      assertNear(robot.chassis.travel.left, travel, 0.7);
    });
  }

  for (const seconds of [0.7, 2]) {
    it(`is ended by a stall of ${seconds} s, and none of its late commands moves the wheels`, async () => {
      const { run, target, clock, freeze, targets } = await startRobot('cable');
      run(`var n = 0\nonevent motor\nn++\n${wheels('200 + n % 2')}`);
      await clock.advance(0.5);
      freeze(seconds);
      await clock.advance(0.55);
      for (let step = 0; step < 250; step++)
        assert.deepEqual((await clock.advance(0.01), targets('R')), [0, 0]);
      assert.equal(target.ending.kind, 'ended');
    });
  }

  it('is ended by a restart, and runs again only when it is told to', async () => {
    const { run, target, clock, bridge, targets, session } = await startRobot('cable');
    run(wheels(100));
    bridge.restart(2);
    await clock.advance(0.2);
    assert.deepEqual([target.state, targets('R')], ['stopped', [0, 0]]);
    session.programs.resetAll();
    session.programs.startAll();
    await clock.advance(0.1);
    assertNear(targets('R'), [3.3, 3.3], 0.05);
  });

  it('is refused with the reason if a hazard ends it at once', async () => {
    const { run, clock } = await startRobot('cable', { fixTimeout: 0.2 });
    await clock.advance(0.5);
    assert.throws(() => run(wheels(100)), /tracker silent/);
  });

  it('never reaches the robot’s settings, its flash or its power', async () => {
    const { run, target, clock, robot, log } = await startRobot('cable');
    for (const call of [
      '_system.settings.write(0, 9)',
      '_system.settings.flash()',
      '_rf.nodeid(5)',
      '_system.reboot()',
      '_poweroff()',
    ]) {
      run(`call ${call}`);
      await clock.advance(0.1);
    }
    for (const type of ['writeBytecode', 'reboot'])
      target.receive({ type, source: 0, target: 1 }, { label: 'a tool' });
    await clock.advance(0.3);
    const failure =
      'warn: The Aseba program of R has ended: it failed in line 1 (This Thymio has no flash memory to write to).';
    assert.deepEqual(
      [robot.settings[0], robot.flashWrites, log.lines.filter((line) => /^warn/.test(line))],
      [256, 0, [failure, failure]],
    );
  });

  for (const [sensors, seen] of [
    ['world', 0],
    ['merged', 3000],
    ['real', 3000],
  ]) {
    it(`reads ${seen} for a real obstacle in the mode ${sensors}, and always finds it in _real`, async () => {
      const { run, target, clock, robot } = await startRobot('cable', { sensors, emulator: { nodeId: 77 } });
      robot.proximity[2] = 3000;
      run(`var got[5]\n${wheels(100, 0)}onevent prox
        got = [prox.horizontal[2], _real.prox.horizontal[2], _real.prox.ground.delta[0], _real._id, _real.motor.left.target]`);
      await clock.advance(0.5);
      assert.deepEqual(target.read('got'), [seen, 3000, 900, 77, 101]);
      assertNear(target.read('motor.left.speed'), [100], 20);
    });
  }

  it('ends only those of the robot’s own displays that it has called for, even with zeros', async () => {
    const { run, clock, robot, bridge } = await startRobot('cable');
    const called = () => clock.advance(0.3).then(() => [...robot.node.leds.called].sort());
    assert.deepEqual(await called(), []);
    bridge.identify('R');
    assert.deepEqual(await called(), ['leds.top']);
    await clock.advance(3);
    run('call leds.prox.v(0, 0)\ncall leds.circle(9, 0, 0, 0, 0, 0, 0, 0)');
    assert.deepEqual(await called(), ['leds.circle', 'leds.prox.v', 'leds.top']);
  });

  it('keeps its colours through the blinking that identifies its robot', async () => {
    const { run, clock, robot, bridge } = await startRobot('cable');
    run('call leds.top(32, 0, 8)');
    bridge.identify('R');
    await clock.advance(0.1);
    assert.deepEqual(robot.node.leds.topColor, [1, 0, 0.25]);
    await clock.advance(0.3);
    assert.deepEqual(robot.node.leds.topColor, [0, 0, 0]);
    await clock.advance(3);
    assert.deepEqual(robot.node.leds.topColor, [1, 0, 0.25]);
  });

  it('falls silent and closes its file when it is ended', async () => {
    const { run, clock, robot, bridge } = await startRobot('radio');
    run('var s\ncall sd.open(1, s)\ncall sound.freq(440, 0)\ncall sd.write([1, 2], s)');
    await clock.until(() => robot.sounds.length > 0);
    bridge.stop();
    await clock.advance(2);
    assert.deepEqual(
      [robot.sounds.at(-1), robot.card.files.get(1), robot.card.seek(0)],
      [{ name: 'sound.system', words: [-1] }, [1, 2], -1],
    );
  });

  for (const emulator of [{ hasCard: false }, { firmware: 5 }]) {
    it(`finds no card in a robot with ${JSON.stringify(emulator)}`, async () => {
      const { run, target, clock } = await startRobot('cable', { emulator });
      run('var s[2] = [9, 9]\ncall sd.open(1, s[0])\ncall sd.write([1], s[1])');
      await clock.advance(0.3);
      assert.deepEqual([target.read('s'), target.read('sd.present')], [[-1, 0], [0]]);
    });
  }

  it('gets an event that came while it waited for the card, and finishes that handler first', async () => {
    const { run, target, clock } = await startRobot('radio');
    run('var s\nvar order = 0\ncall sd.open(1, s)\norder = 1\nonevent go\norder = 10 * order + 2', {
      events: [{ name: 'go', size: 0 }],
    });
    target.receive({ type: 'userEvent', source: 0, id: 0, args: [] }, CLIENT);
    await clock.advance(1);
    assert.deepEqual(target.read('order'), [12]);
  });

  it('stays within the radio’s rate however much it asks for, and its motors go first', async () => {
    const { run, clock, cables, targets, target } = await startRobot('radio');
    const sent = [];
    cables.R.tamper = (bytes, direction) => (
      direction === 'toRobot' && sent.push(...new Decoder().push(bytes)),
      bytes
    );
    run(`var n = 0\nonevent motor\nn++\ncall leds.top(n % 32, 0, 0)\ncall sound.freq(n, 1)`);
    for (let turn = 1; turn <= 10; turn++) {
      await clock.advance(0.97);
      write(target, 'motor.left.target', [30 * turn]);
      await clock.advance(0.03);
      assertNear(targets('R')[0], turn, 0.06);
    }
    const count = (type) => sent.filter((message) => message.type === type).length;
    assert.ok(count('setVariables') <= 105 && count('getVariables') <= 101, `${sent.length} messages`);
    assert.ok(sent.every(({ values = [] }) => 10 + 2 * values.length < 100));
  });

  for (const link of ['cable', 'radio']) {
    describe(`on the ${link}`, () => {
      it('misses no real press of 50 ms', async () => {
        const { run, target, clock, robot } = await startRobot(link, { loss: 0.15 });
        run(
          'var got[2]\nonevent button.center\ngot[0] += button.center\nonevent buttons\nwhen button.center == 1 do got[1]++ end',
        );
        for (let press = 0; press < 40; press++) {
          robot.node.setButton('center', true);
          await clock.advance(0.05);
          robot.node.setButton('center', false);
          await clock.advance(0.13 + 0.01 * (press % 7));
        }
        await clock.advance(1);
        assert.deepEqual(target.read('got'), [40, 40]);
      });

      it('gets the robot’s taps, tilt, warmth, noises and remote control', async () => {
        const { run, target, clock, robot } = await startRobot(link);
        run(`var got[6]\nmic.threshold = 100\nonevent tap\ngot[0]++\nonevent acc\ngot[1] = acc[0]
          onevent temperature\ngot[2] = temperature\nonevent mic\ngot[3] += mic.intensity
          onevent rc5\ngot[4:5] = [rc5.address, rc5.command]`);
        Object.assign(robot.otherSensors, { acc: [-9, 0, 20], temperature: [305] });
        await clock.advance(0.5);
        robot.node.hearNoise(90);
        await clock.advance(0.3);
        robot.node.hearNoise(180);
        robot.node.tap();
        robot.node.hearRemoteControl(2, 77);
        await clock.advance(1);
        assert.deepEqual(target.read('got'), [1, -9, 305, 180, 2, 77]);
      });

      it('lights its LEDs in colour, and plays each note of a tune once', async () => {
        const { run, clock, robot } = await startRobot(link, { loss: 0.15 });
        run(`var note = 0\nvar wave[142]\nwave[141] = -128\ncall sound.wave(wave)\ncall sound.system(1)
          call leds.bottom.left(1, 2, 3)\nleds.top = [32, 16, 0]\ncall leds.prox.v(5, 6)
          onevent sound.finished\nnote++\nif note <= 5 then call sound.freq(100 * note, 6) end`);
        await clock.advance(6);
        const [wave, ...sounds] = robot.sounds;
        assert.deepEqual(wave.words, [...new Array(141).fill(0), -128]);
        assert.deepEqual(
          sounds.map(({ words }) => words[0]),
          [1, 100, 200, 300, 400, 500],
        );
        assert.deepEqual(
          ['leds.top', 'leds.bottom.left', 'leds.prox.v'].map((name) => robot.node.leds.argumentsOf(name)),
          [
            [32, 16, 0],
            [1, 2, 3],
            [5, 6],
          ],
        );
      });

      it('logs to the card at every `prox` without losing a turn or a word, and reads it all back', async () => {
        const { run, target, clock, robot } = await startRobot(link, { loss: 0.15 });
        run(`var n = 0\nvar s\nvar back[100]\ncall sd.open(3, s)
          onevent prox\nif n < 50 then n++\ncall sd.write(n, s)\ncall sd.write(-n, s) end
          onevent tap\ncall sd.seek(0, s)\ncall sd.read(back, s)`);
        await clock.until(() => target.read('n')[0] === 1);
        assertNear(await clock.until(() => target.read('n')[0] === 50), 4.9, 0.11);
        target.tap();
        await clock.advance(4);
        const logged = Array.from({ length: 50 }, (_, index) => [index + 1, -index - 1]).flat();
        assert.deepEqual([robot.card.files.get(3), target.read('back')], [logged, logged]);
      });
    });
  }
});
