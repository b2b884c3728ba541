import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import fc from 'fast-check';
import { CompileError } from '../../../src/programs/language.js';
import { SENTENCES, sentenceOf } from '../../../src/programs/python/failures.js';
import { projectPath, runRobobridge, temporaryFolder } from '../../support/processes.js';
import { recordingLog } from '../../support/rig.js';
import { epuck, thymio, worldOf } from '../../support/worlds.js';
import { python, run } from './rig.js';

const compile = async (text) => (await python()).compiler.compile({ text });

const WANDERER = `import math, random, robot, time
seen = set()
while True:
    seen.add(random.randint(0, 50))
    robot.drive(8 + random.gauss(0, 3), 8 + math.sin(time.time()) - max(robot.proximity()) / 300)
    for _ in range(random.randrange(600)): junk = [1.5] * 9
    print(robot.time(), time.ticks_ms(), len(seen), id(junk))
`;

describe('Python', () => {
  it('has floats, strings, lists, classes and what MicroPython lacks of math and random', async () => {
    const { printed, program } = await run(`import math, random, json
from math import hypot
class Point:
    def __init__(self, x): self.x = x
cards = list(range(9))
random.shuffle(cards)
print(f"{Point(7).x / 2} é", 2 ** 70, hypot(3, 4), math.dist((0, 0), (6, 8)), json.dumps([None]))
print(cards != sorted(cards), sorted(cards) == list(range(9)), len(set(random.sample(cards, 5))))
print("no", "newline", end="")`);
    assert.deepEqual(printed(), [
      '3.5 é 1180591620717411303424 5.0 10.0 [null]',
      'True True 5',
      'no newline',
    ]);
    assert.equal(program.ending.kind, 'finished');
  });

  it('prints decimals as they were written', async () => {
    const { printed } = await run('print(9.22, [8.45], 0.1 + 0.2, "%.12f" % 0.5, "1.0000000001")');
    assert.deepEqual(printed(), ['9.22 [8.45] 0.30000000000000004 0.500000000000 1.0000000001']);
  });

  it('reads a file from Windows as any other', async () => {
    const { program } = await run('\uFEFFif True:\r\n\tx = 1\r\n\tx /= 0\r\n');
    assert.equal(program.ending.line, 3);
  });

  it('sleeps in the arena’s time', async () => {
    const { printed } = await run('import time\ntime.sleep(2.5)\nprint(time.time(), time.ticks_ms())', 3);
    assert.deepEqual(printed(), ['2.5 2500']);
  });

  it('repeats for a seed, watched or not, and differs for another', async () => {
    const play = async (seed, isWatched) => {
      const { session, program, printed } = await run(WANDERER, 0, { seed, noise: true });
      for (let step = 0; step < 300; step++) {
        session.advance(0.01);
        if (isWatched) program.inspect();
      }
      return printed();
    };
    const first = await play(4, false);
    assert.ok(first.length > 5);
    assert.deepEqual(await play(4, true), first);
    assert.notDeepEqual(await play(5, false), first);
  });

  it('runs in a browser’s bundle as it does here', async () => {
    const contents = `export { Session } from './session/session.js'; export * from './programs/compile.js';`;
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: projectPath('src') },
      ...{ bundle: true, write: false, platform: 'browser', globalName: 'bundled', logLevel: 'silent' },
    });
    const browser = { TextEncoder, TextDecoder, performance, setTimeout, clearTimeout, atob };
    const { Session, languageOf, loadLanguage } = runInNewContext(`${outputFiles[0].text}; bundled`, browser);
    const session = new Session(worldOf([thymio('A', 50, 50)]), { log: recordingLog(), lockstep: true });
    const language = await loadLanguage(languageOf({ language: 'python' }));
    const there = session.programs.load('A', session.programs.compile('A', language, { text: WANDERER }));
    there.run();
    session.advance(5);
    const here = await run(WANDERER, 5, { noise: true });
    assert.ok(here.printed().length > 5);
    assert.equal(JSON.stringify(there.inspect()), JSON.stringify(here.program.inspect()));
    assert.equal(JSON.stringify(session.bridge.state()), JSON.stringify(here.session.bridge.state()));
  });

  it('is loaded only for a Python program', async () => {
    const folder = temporaryFolder();
    const hooks = `export function load(url, context, next) {
      if (/micropython/.test(url)) throw new Error('loaded ' + url);
      return next(url, context);
    }`;
    writeFileSync(join(folder, 'hooks.mjs'), hooks);
    writeFileSync(
      join(folder, 'watch.mjs'),
      `(await import('node:module')).register('./hooks.mjs', import.meta.url);`,
    );
    const env = { ...process.env, NODE_OPTIONS: `--import=${join(folder, 'watch.mjs')}` };
    const play = (file) =>
      runRobobridge(
        ['run', '--world', 'sumo.json', '--seeds', '1', '--program', projectPath(`examples/${file}`)],
        { env },
      );
    assert.match((await play('sumo.aesl')).stdout, /Thymio-01/);
    assert.match((await play('programs/sumo.py')).stderr, /loaded .*micropython/);
  });

  it('shows variables, without running the program’s code in the program', async () => {
    const { variables, session } = await run(`import robot
class Counted:
    def __repr__(self):
        global shown
        shown += 1
        return "counted"
shown, speed, name, grid, far, thing, _hidden = 0, 2.5, "é", [[1, None], (True,)], float("inf"), Counted(), 1
long = list(range(1000))
robot.wait(9)`);
    variables();
    session.advance(0.1);
    const { long, ...others } = variables();
    assert.deepEqual(others, {
      ...{ shown: 0, speed: 2.5, name: 'é' },
      ...{ grid: [[1, null], [true]], far: 'inf', thing: 'counted' },
    });
    assert.equal(long.length, 64);
  });

  it('knows its line in a wait, in a function and after an exception', async () => {
    const { program, session } = await run(
      `import robot
robot.wait(1)
def rest(a, b, c, d, e, *, f=1):
    try: 1 / 0
    except ZeroDivisionError: pass
${'\n'.repeat(300)}    robot.move(10)
rest(1, 2, 3, 4, 5)
while True: pass`,
      0.5,
    );
    const lines = [0, 1, 1].map((seconds) => (session.advance(seconds), program.inspect().line));
    assert.deepEqual(lines, [2, 306, 308]);
  });
});

describe('Python’s failures', () => {
  const tested = new Set(['ended-at-once', 'crash', 'memory', 'no-files']);

  for (const [text, line, code, ...values] of [
    ['x = 1\nx = = 2', 2, 'syntax'],
    ['x = 1\nif x > 1  # why: not\n    x = 2', 2, 'missing-colon', 'if'],
    ['while x = 1:\n    pass', 1, 'single-equals'],
    ['if x:\n    pass\nelse if y:\n    pass', 3, 'else-if'],
    ['print "hello"', 1, 'print-brackets'],
    ['match x:\n    case 1: pass', 1, 'no-match'],
    ['x = ")"\nprint(max(1, 2)\ny = 2\n', 2, 'open-bracket', '('],
    ['x = [1, 2)', 1, 'stray-bracket', ')'],
    ['x = 1\nprint("hello)\n', 2, 'open-quote'],
    ['x = 1\ny = """a\nb', 2, 'open-quote'],
    [`x = 1\ny = '${"\\'".repeat(24_000)}\\`, 2, 'open-quote'],
    ['# “fine”\nprint(“hello”)', 2, 'odd-character', '“', 'U+201C'],
    ['if True:\n\u00a0\u00a0x = 1', 2, 'odd-character', '□', 'U+00A0'],
    ['if True:\nx = 1', 2, 'needs-indent'],
    ['x = 1\n  y = 2', 2, 'indent'],
    ['if True:\n    x = 1\n\n# why\n  y = 2', 5, 'unindent'],
    ['x = 1\nbreak', 2, 'misplaced', 'break'],
    ['#'.repeat(50_001), 1, 'too-long', '50000'],
    [`x = y${' if y else y'.repeat(2000)}`, 1, 'too-complex'],
  ]) {
    tested.add(code);
    it(`refuses ${JSON.stringify(text.slice(0, 40))} as ${code}`, () =>
      assert.rejects(compile(text), (error) => {
        assert.deepEqual([error.position.line, error.reason], [line, sentenceOf({ code, values })]);
        return true;
      }));
  }

  for (const [text, code, ...values] of [
    ['print(nothing)', 'unknown-name', 'nothing'],
    ['speed = 1; print(sped)', 'misspelt-name', 'sped', 'speed'],
    ['x = true', 'misspelt-name', 'true', 'True'],
    ['math.sin(1)', 'not-imported', 'math'],
    ['def f(): n += 1\nf()', 'needs-global'],
    ['[].add(1)', 'unknown-attribute', 'list', 'add'],
    ['robot.fly()', 'unknown-in-module', 'fly'],
    ['robot.Drive(1, 1)', 'misspelt-function', 'Drive', 'drive'],
    ['import numpy', 'unknown-module', 'numpy'],
    ['def f(n): return 1 / n\nf(0)', 'division-by-zero'],
    ['robot.proximity()[7]', 'index'],
    ['{}["a"]', 'key', 'a'],
    ['robot.proximity() > 2000', 'mixed-types', 'list', 'int'],
    ['"a" + 1', 'text-plus-number'],
    ['range(2.5)', 'wrong-type', 'float', 'int'],
    ['robot.drive(1)', 'arguments', '2', '1'],
    ['x = 1; x()', 'not-callable', 'int'],
    ['robot.proximity[0]', 'not-a-list', 'function'],
    ['int("two")', 'not-a-number'],
    ['import math; math.sqrt(-1)', 'math-domain'],
    ['robot.drive("fast", 1)', 'needs-number', 'drive', "'fast'"],
    ['robot.drive(1, float("nan"))', 'needs-number', 'drive', 'nan'],
    ['robot.wait(-1)', 'too-small', 'wait', '-1'],
    ['robot.move(5, 0)', 'too-small', 'move', '0'],
    ['robot.pressed("up")', 'unknown-button', "'up'"],
    ['@onevent\ndef timer(): pass', 'unknown-event', 'timer'],
    ['def f(): f()\nf()', 'recursion'],
    ['input()', 'no-keyboard'],
    ['raise ValueError("my own")', 'other', 'ValueError: my own'],
  ]) {
    tested.add(code);
    it(`stops the wheels at ${JSON.stringify(text)}, as ${code}`, async () => {
      const { program, robot } = await run(`import robot\nrobot.drive(5, 5); robot.wait(0.1)\n${text}`, 2);
      const reason = `it failed in line 3 (${sentenceOf({ code, values })})`;
      assert.deepEqual(program.ending, { kind: 'failed', reason, line: 3 });
      assert.deepEqual(robot.command, { left: 0, right: 0 });
    });
  }

  tested.add('needs-thymio');
  it('tells an e-puck’s program that it has no Thymio’s variables', async () => {
    const { program } = await run('motor_left_target = 100', 0.1, { elements: [epuck('A', 50, 50)] });
    assert.ok(program.ending.reason.includes(SENTENCES['needs-thymio']));
  });

  it('has a test for each sentence', () => {
    assert.deepEqual([...tested].sort(), Object.keys(SENTENCES).sort());
  });

  it('compiles any text, or names a place in it', async () => {
    const { compiler } = await python();
    const words = [
      ...'()[]"\'#:=\\\n\r\t é\0\ud800',
      '"""',
      'if ',
      'while ',
      'x',
      '1',
      '@onevent\n',
      'def f',
    ];
    const property = fc.property(fc.array(fc.constantFrom(...words), { maxLength: 12 }), (parts) => {
      const text = parts.join('');
      try {
        compiler.compile({ text });
      } catch (error) {
        assert.ok(error instanceof CompileError && error.position.offset <= text.length);
        assert.notEqual(error.reason, SENTENCES['too-complex']);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
