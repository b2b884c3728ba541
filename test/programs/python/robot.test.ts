import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { openSession } from '../../../src/index.js';
import { SENTENCES } from '../../../src/programs/python/failures.js';
import { ROBOT_FUNCTIONS } from '../../../src/programs/python/functions.js';
import { assertNear } from '../../support/assertions.js';
import { projectPath, runRobobridge } from '../../support/processes.js';
import { startRig } from '../../support/rig.js';
import { box, epuck, thymio } from '../../support/worlds.js';
import { run, startOn } from './rig.js';

const example = (name) => projectPath(`examples/programs/${name}.py`);

const HELP = JSON.parse(readFileSync('src/viewer/texts/program/en.json', 'utf8'));

describe('Python’s robot', () => {
  it('has the functions that editors offer, with their help', () => {
    const source = readFileSync(projectPath('python/robobridge/program/robot.py'), 'utf8');
    const found = [...source.matchAll(/^def ([a-z]\w*)\((.*)\) ->.*\n +"""(.*)"""/gm)].map(
      ([, name, parameters, help]) =>
        `${name}(${parameters.replace(/: \w+/g, '').replace(' = ', '=')}) ${help}`,
    );
    const offered = ROBOT_FUNCTIONS.map(
      ({ name, parameters }) => `${name}(${parameters.join(', ')}) ${HELP[`robot.${name}`]}`,
    );
    assert.deepEqual(found.sort(), offered.sort());
  });

  for (const make of [thymio, epuck]) {
    it(`makes a timed move on a virtual and an emulated ${make.name}, and stops at its end`, async () => {
      const rig = await startRig([make('V', 50, 50), make('R', 50, 100)], { real: { R: {} } });
      await rig.untilOnline('R');
      for (const name of ['V', 'R'])
        await startOn(rig.session, name, 'import robot\nrobot.drive(10, 10)\nrobot.wait(2)');
      await rig.clock.advance(3);
      assertNear([rig.twin('V').x, rig.truePose('R').x], [70, 70], 0.2);
      assert.deepEqual(rig.targets('R'), [0, 0]);
    });

    it(`moves and turns a ${make.name} by amounts, even if told to be too fast`, async () => {
      const text = 'import robot\nrobot.move(12.34, 99)\nrobot.turn(90)\nrobot.move(-5)\nrobot.wait(9)';
      const { robot } = await run(text, 6, { elements: [make('A', 50, 50)] });
      assertNear([robot.body.x, robot.body.y, robot.body.angle], [62.34, 45, Math.PI / 2], 0.02);
    });
  }

  it('adds short waits up rightly', async () => {
    const { printed } = await run(
      'import robot\nfor _ in range(100): robot.wait(0.015)\nprint(robot.time())',
      2,
    );
    assert.deepEqual(printed(), ['1.5']);
  });

  it('says why a program that only drives does nothing', async () => {
    assert.deepEqual((await run('import robot\nrobot.drive(5, 5)')).printed(), [SENTENCES['ended-at-once']]);
  });

  it('reads what each kind of robot has, and an empty list for the rest', async () => {
    const text = `from robot import *
drive(-2, 3); wait(0.01); led(255, 0, 128)
sees, gaps, floor, speeds, pixels, held = proximity(), distances(), ground(), wheels(), camera(), pressed("left")
wait(9)`;
    const read = async (robot) => {
      const started = await run(text, 0.2, { elements: [robot, box(62, 0, 5, 100)] });
      return { ...started.variables(), state: started.session.bridge.state().robots[0] };
    };
    const first = await read(thymio('A', 50, 50));
    assert.deepEqual([first.sees[6], first.gaps[6], first.speeds, first.pixels], [0, 14, [-2, 3], []]);
    assertNear(first.gaps[2], 4.05, 0.1);
    assert.ok(first.sees[2] > 3000 && first.floor.length === 2 && first.floor[0] > 900);
    assertNear(first.state.topColor, [1, 0, 0.5], 0.04);

    const second = await read(epuck('A', 50, 50));
    assert.deepEqual(
      [second.sees.length, second.floor, second.pixels.length, second.held],
      [8, [], 60, false],
    );
    assert.deepEqual([second.pixels[30], second.state.leds], [[255, 255, 255], [1]]);
    assert.deepEqual((await read({ ...epuck('A', 50, 50), type: 'marxbot' })).gaps, []);
  });

  it('sends messages, and notices buttons', async () => {
    const elements = [thymio('A', 50, 50), epuck('B', 50, 70)];
    const waiting = 'import robot\nwhile not robot.pressed("center"): pass\nrobot.send(42)';
    const { session } = await run(waiting, 0, { elements });
    const listener = await startOn(
      session,
      'B',
      'import robot\nwhile True:\n  for m in robot.messages(): print(m["value"], m["range"], m["bearing"])',
    );
    session.advance(0.5);
    assert.deepEqual(listener.printed(), []);
    session.aseba.of('A').press('center');
    session.advance(0.5);
    assert.deepEqual(listener.printed(), ['42 20.0 -90.0']);
  });

  for (const [how, text, end] of [
    ['it fails', 'robot.wait(1); 1 / 0', () => undefined],
    ['it exits', 'robot.wait(1); exit()', () => undefined],
    ['it crashes', 'robot.wait(1); import js; js.x = 1', () => undefined],
    ['it is stopped in a loop', 'while True: robot.drive(5, 5)', (_, program) => program.stop()],
    [
      'the emergency stop was on',
      'while True: robot.drive(5, 5)',
      ({ bridge }) => (bridge.stop(), bridge.resume()),
    ],
  ])
    it(`stops a real robot for good when ${how}`, async () => {
      const rig = await startRig([thymio('R', 50, 50)], { real: { R: {} } });
      const { program } = await startOn(rig.session, 'R', `import robot\nrobot.drive(5, 5)\n${text}`);
      await rig.clock.advance(0.5);
      assertNear(rig.targets('R'), [5, 5], 0.1);
      end(rig, program);
      await rig.clock.advance(1);
      assert.deepEqual([rig.targets('R'), program.state], [[0, 0], 'stopped']);
    });
});

describe('Python in tdmclient’s dialect', () => {
  it('runs handlers at their rates', async () => {
    const counters = ['timer0', 'timer1', 'prox', 'buttons', 'motor', 'acc', 'temperature'];
    const handlers = counters.map((name, index) => `@onevent\ndef ${name}():\n    counts[${index}] += 1\n`);
    const { variables } = await run(`counts = [0] * 7\ntimer_period = [500, 30]\n${handlers.join('')}`, 3.05);
    assertNear(variables().counts, [6, 101, 30, 60, 304, 48, 3], 1.01);
  });

  it('drives, lights and senses by variables and natives', async () => {
    const { robot, variables } = await run(
      `motor_left_target = motor_right_target = 300
nf_leds_circle(32, 0, 0, 0, 0, 0, 0, 0)
@onevent
def prox():
    global motor_left_target, motor_right_target, leds_top
    if prox_horizontal[2] > 3000:
        motor_left_target = motor_right_target = 0
        leds_top = [32, 16, 0]`,
      4,
      { elements: [thymio('A', 50, 50), box(80, 0, 5, 100)] },
    );
    assertNear(robot.body.x, 66.5, 1);
    assert.deepEqual([robot.topColor, robot.body.leds[7], variables().acc], [[1, 0.5, 0], 1, [0, 0, 23]]);
  });

  it('keeps its variables fresh in a loop without handlers', async () => {
    const text = `motor_left_target = motor_right_target = 300
while prox_horizontal[2] < 3000: pass
print("""
while away""")`;
    const { robot, printed } = await run(text, 4, { elements: [thymio('A', 50, 50), box(80, 0, 5, 100)] });
    assertNear(robot.body.x, 66.5, 1);
    assert.deepEqual(printed(), ['', 'while away']);
  });

  it('hears buttons, taps, claps, the remote control, tones and other robots', async () => {
    const events = { button_left: 'button_left', tap: '', mic: '', rc5: 'rc5_command', sound_finished: '' };
    const handlers = Object.entries({ ...events, prox_comm: 'prox_comm_rx' }).map(
      ([name, value]) => `@onevent\ndef ${name}(): emit("${name}", ${value})\n`,
    );
    const text = `mic_threshold = 50\nnf_prox_comm_enable(1)\nnf_sound_freq(440, 6)\n${handlers.join('')}`;
    const { session, printed } = await run(text, 0.3, {
      elements: [thymio('A', 50, 50), thymio('B', 70, 50)],
    });
    const target = session.aseba.of('A');
    for (const act of [
      () => target.press('left'),
      () => target.tap(),
      () => target.clap(),
      () => target.remoteControl(0, 80),
    ]) {
      act();
      session.advance(0.5);
    }
    await startOn(session, 'B', 'nf_prox_comm_enable(1)\nprox_comm_tx = 7\n@onevent\ndef prox(): exit()');
    session.advance(0.5);
    const heard = ['sound_finished', 'button_left 1', 'button_left 0', 'tap', 'mic', 'rc5 80', 'prox_comm 7'];
    assert.deepEqual(printed(), heard);
  });

  it('has Aseba’s math, and the clock', async () => {
    const { printed } = await run(`import clock
a = [0, 0]
nf_math_div(a, [-7, 7], [2, 2]); print(a)
nf_math_addscalar(a, a, 10); nf_math_sort(a); print(a)
nf_math_rot2(a, [100, 0], 16384); print(a)
print(math_sin(16384), math_atan2(1, 1), math_muldiv(300, 300, 7), math_clamp(9, 0, 5), math_sqrt(17))
clock.reset()
while clock.ticks_50Hz() < 10: pass
print(clock.seconds())`);
    assert.deepEqual(printed(), ['[-3, 3]', '[7, 13]', '[0, 99]', '32767 8192 12857 5 4', '0']);
  });

  it('leaves those names to a program that imports robot', async () => {
    assert.deepEqual((await run('import robot\ntimer_period = 0.1')).variables(), { timer_period: 0.1 });
  });

  it('lights a real Thymio, and ends its endless tone', async () => {
    const rig = await startRig([thymio('R', 50, 50)], { real: { R: {} } });
    const { media } = rig.bridge.robot('R').physical.device.driver.onBoard;
    const calls = [];
    Object.assign(media, { call: (call) => calls.push(call), reset: () => calls.push('reset') });
    const { program } = await startOn(
      rig.session,
      'R',
      'nf_leds_top(32, 0, 16)\nnf_sound_freq(440, 0)\nwhile 1: pass',
    );
    await rig.clock.advance(1);
    assert.deepEqual(rig.emulators.R.node.leds.topColor, [1, 0, 0.5]);
    program.stop();
    assert.deepEqual(calls.slice(-2), [{ name: 'sound.freq', words: [440, 0] }, 'reset']);
  });
});

describe('the examples in Python', () => {
  it('follow the line all the way round', async () => {
    const session = await openSession({ world: 'line.json' });
    const robot = session.robot('Thymio-01');
    await robot.loadProgram(example('line'));
    let onLine = 0;
    for (let second = 0; second < 80; second++) {
      await session.step(1);
      onLine += Math.min(...robot.sensors().groundSensorValues) < 850;
    }
    assert.ok(onLine >= 76 && robot.distance() > 400, `${onLine} s, ${robot.distance()} cm`);
  });

  for (const make of [thymio, epuck])
    it(`keep a ${make.name} clear of the walls`, async () => {
      const walls = [box(0, 0, 80, 2), box(0, 78, 80, 2), box(0, 0, 2, 80), box(78, 0, 2, 80)];
      const text = readFileSync(example('avoid'), 'utf8');
      const { session, robot } = await run(text, 0, {
        elements: [make('A', 40, 40, 20), ...walls],
        noise: true,
      });
      let touches = 0;
      for (let step = 0; step < 1200; step++) {
        session.advance(0.05);
        touches += session.bridge.arena.touching(robot.body).length;
      }
      assert.ok(touches === 0 && robot.body.distance > 350, `${touches} touches, ${robot.body.distance} cm`);
    });

  it('push a robot that stands still out of the ring', async () => {
    const args = [
      'run',
      '--world',
      'sumo.json',
      '--seeds',
      '1-5',
      '--program',
      `Thymio-01=${example('sumo')}`,
    ];
    const { stdout } = await runRobobridge(args);
    assert.equal(stdout.match(/Thymio-01,1,true/g).length, 5);
  });
});
