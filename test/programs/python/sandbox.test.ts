import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { SENTENCES } from '../../../src/programs/python/failures.js';
import { Image } from '../../../src/programs/python/image.js';
import { NO_HOST } from '../../../src/programs/python/sandbox.js';
import { temporaryFolder } from '../../support/processes.js';
import { thymio } from '../../support/worlds.js';
import { run, startOn } from './rig.js';

const AT_REST = { left: 0, right: 0 };

/** Runs the text while driving, beside a robot whose program must not notice. */
async function runBesideAnother(text, seconds = 1) {
  const elements = [thymio('A', 50, 50), thymio('B', 50, 100)];
  const started = await run(`import robot; robot.drive(1, -1); robot.wait(0.01)\n${text}`, 0, { elements });
  const other = await startOn(
    started.session,
    'B',
    'import robot\nn = 0\nwhile True: robot.wait(0.1); n += 1',
  );
  started.session.advance(seconds);
  assert.deepEqual(other.variables(), { n: 10 * seconds });
  return started;
}

async function assertFails(text, sentence, seconds) {
  const { program, robot } = await runBesideAnother(text, seconds);
  assert.equal(program.ending?.kind, 'failed');
  assert.ok(program.ending.reason.includes(sentence), program.ending.reason);
  assert.deepEqual(robot.command, AT_REST);
  return program;
}

describe('Python’s sandbox', () => {
  let image;
  before(async () => (image = await Image.load()));

  /** Runs it without a robot, in slices. */
  function runBare(text, slice = 1e9) {
    const sandbox = image.start(text, 1, false);
    let printed = '';
    sandbox.host = { ...NO_HOST, write: (part) => (printed += part) };
    do sandbox.fuel = sandbox.collectionFuel = slice;
    while (sandbox.run() !== 'ended');
    return { printed, bytes: sandbox.memory.byteLength };
  }

  it('reaches no file, not even with the host’s file system mounted again', async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'secret.py'), 'print("read")');
    const { printed } = runBare(`import os, sys, vfs
folder = ${JSON.stringify(folder)}
vfs.mount(vfs.VfsPosix(), "/")
sys.path.append(folder)
file = folder + "/secret.py"
for attempt in ("open(file).read()", "open(folder + '/new', 'w')", "os.listdir(folder)", "os.remove(file)",
        "os.rename(file, file + 'c')", "os.mkdir(folder + '/new')", "os.stat(file)", "execfile(file)",
        "__import__('secret')", "sys.stdin.read(1)", "open(3, 'w').write('x')"):
    try: print(attempt, eval(attempt))
    except (OSError, ImportError): pass
print("done")`);
    assert.equal(printed, 'done\n');
    assert.deepEqual(readdirSync(folder), ['secret.py']);
    await assertFails('open("notes.txt", "w")', SENTENCES['no-files']);
  });

  for (const name of ['socket', 'ssl', 'network', 'subprocess', '_thread', 'machine', 'ffi'])
    it(`has no module ${name}`, () => assertFails(`import ${name}`, `no module "${name}"`));

  it('shows no object of the host through js', () => {
    const { printed } = runBare(`import js, os
for owner in (js, js.call):
    for name in ("process", "require", "globalThis", "eval", "Function", "fetch", "constructor", "__proto__", "apply"):
        if hasattr(owner, name): print(name)
print(js.call("constructor"), js.call(js), js.call(print), hasattr(os, "system"))`);
    assert.equal(printed, '0 0 0 False\n');
  });

  for (const text of [
    'js.leak = print',
    'js.call.new()',
    'js.call["constructor"]',
    'js.call(1, 2)',
    'js.call(x=1)',
    'list(js.call)',
    'jsffi.to_js([])',
    'jsffi.create_proxy(print)',
  ])
    it(`ends a program at ${text}`, () => assertFails(`import js, jsffi; ${text}`, 'in line 2'));

  for (const [what, text] of Object.entries({
    'a loop': 'while True: pass',
    'a loop that catches everything':
      'while True:\n  try:\n    while True: pass\n  except BaseException: pass',
    'a power': '9 ** 9 ** int("7")',
    'a loop in C': 'sum(range(10 ** 9))',
    'a regular expression': 'import re; re.match("(a|a)*b", "a" * 60)',
    'bulk copies': 'a = bytearray(500000)\nwhile True: a[:] = a',
    collections: 'import gc\nwhile True: gc.collect()',
    'calls of the host': 'while True: robot.camera(); robot.send(1); robot.led(1, 2, 3)',
    'waits of no time': 'import js\nwhile True: js.call("wait"); robot.wait(0)',
    'claims to have just compiled': 'import js\nwhile True: js.call("compiled")',
  }))
    it(`suspends ${what}`, async () => assert.equal((await runBesideAnother(text)).program.state, 'running'));

  it('makes a program pay for bulk copies', async () => {
    const { variables } = await run(
      'a, b, n = bytearray(320000), bytearray(320000), 0\nwhile True: a[:] = b; n += 1',
      2,
    );
    assert.ok(variables().n > 10 && variables().n <= 100, `${variables().n} copies`);
  });

  it('bounds memory, at once and bit by bit', async () => {
    await assertFails('bytearray(10 ** 9)', SENTENCES.memory);
    const program = await assertFails(
      'kept = []\nwhile True: kept.append(bytearray(50000))',
      SENTENCES.memory,
      30,
    );
    assert.equal(program.ending.line, 3);
    assert.ok(runBare('kept = []\nwhile True: kept.append(bytes(5000))').bytes <= 3 * 2 ** 20);
  });

  it('bounds output', async () => {
    const { printed } = await runBesideAnother('print("x" * 9000)\nwhile True: print("y" * 300, end="")', 2);
    assert.deepEqual(printed(), ['x'.repeat(1000)]);
    assert.equal((await runBesideAnother('while True: print("\\n" * 99)')).printed().length, 200);
  });

  it('lets no control character into the reason of a failure, which terminals show', async () => {
    const program = await assertFails('raise Exception("\\x1b[2Jpassed")', '[2Jpassed');
    assert.doesNotMatch(program.ending.reason, /\p{Cc}/u);
  });

  it('survives a list that is nested too deeply to print', () =>
    assertFails('a = []\nfor _ in range(20000): a = [a]\nprint(a)', 'in line 4', 10));

  it('gives the line at which the interpreter crashed', async () => {
    const text = 'import uctypes\n\nuctypes.bytearray_at(2 ** 29, 1)[0] = 1';
    assert.equal((await assertFails(text, SENTENCES.crash)).ending.line, 4);
  });

  it('takes no speed that is not finite, though a program passes robot by', async () => {
    const { robot } = await runBesideAnother('robot._host.drive(float("nan"), float("inf")); robot.wait(9)');
    assert.deepEqual(robot.command, AT_REST);
  });

  it('takes no speed so large that sums of it are infinite', async () => {
    const { robot } = await runBesideAnother('robot._host.drive(1e308, 1e308); robot.wait(9)');
    assert.ok(robot.command.left > 0 && Number.isFinite(robot.command.left * robot.command.right));
  });

  it('keeps a program that overwrites its own memory to itself', async () => {
    const place = fc.tuple(fc.integer({ min: 60_000, max: 420_000 }), fc.integer({ min: 0, max: 255 }));
    const property = fc.asyncProperty(place, async ([address, byte]) => {
      const { program, robot } = await runBesideAnother(`import uctypes
uctypes.bytearray_at(${address}, 9000)[:] = bytes([${byte}]) * 9000
while True: robot.drive(len(robot.proximity()), 1); print([1.5] * 99)`);
      program.inspect();
      assert.ok(Number.isFinite(robot.command.left));
      if (program.ending) assert.deepEqual(robot.command, AT_REST);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
    assert.deepEqual((await run('x = 1')).variables(), { x: 1 });
  });

  it('shares nothing between runs', async () => {
    await run('import builtins, robot\nbuiltins.left = robot.left = 1');
    const { printed } = await run(
      'import builtins, robot\nprint(hasattr(builtins, "left"), hasattr(robot, "left"))',
    );
    assert.deepEqual(printed(), ['False False']);
  });

  it('shows a watched program nothing of the one that was watched before', async () => {
    const owner = await run('secret = b"private!" * 100000\nimport robot; robot.wait(9)', 3);
    const { variables } = await run(`import robot, uctypes
class Reader:
    def __repr__(self): return str(b"private!" in uctypes.bytes_at(1000000, 16))
found = Reader()
robot.wait(9)`);
    owner.variables();
    assert.equal(variables().found, 'False');
  });

  it('makes no collection for a watcher, since no program would pay for it', async () => {
    const { variables } = await run(
      `import gc, robot
class Collector:
    def __repr__(self):
        for _ in range(500): gc.collect()
        return "free"
a, _large = Collector(), bytearray(1100000)
robot.wait(9)`,
      3,
    );
    assert.deepEqual(variables(), { a: 'free' });
  });

  it('takes only plain values as variables, whatever a program prints while it is watched', async () => {
    const { variables } = await run(`import robot
class Forger:
    def __repr__(self):
        for part in ['["deep",'] + ["[" * 3000] * 4 + ["]" * 3000] * 4: print(part, end="")
        print(']\\n["infinite", 1e999]\\n["object", {}]')
        return "forger"
a, table = Forger(), [[1, None], ["x", True]]
robot.wait(9)`);
    assert.deepEqual(Object.keys(variables()), ['a', 'table']);
  });

  it('collects garbage while a program runs, and only garbage, wherever it is suspended', () => {
    const text = `def numbers():
    for n in range(3000): yield str(n * 1.5) * 9
def tree(depth): return [tree(depth - 1), {depth: 0.5}, tree(depth - 1)] if depth else "leaf"
kept = tree(6)
total = sum(len(sorted([text, text[1:] + '0'], key=lambda item: item * 2)[0]) for text in numbers())
print(total, kept == tree(6), sum(range(10 ** 5)))`;
    const whole = runBare(text);
    assert.equal(whole.printed, '155331 True 4999950000\n');
    assert.ok(whole.bytes < 2 ** 20);
    assert.equal(runBare(text, 997).printed, whole.printed);
  });

  it('keeps an object that is alone in a new part of the heap', () => {
    const { printed } = runBare(`import gc
gc.disable()
kept, before, value, junk = 0.5, 0, 0, 0
while True:
    before, kept = id(kept), kept + 1
    if id(kept) - before > 50000: break
value = int(kept)
gc.collect()
for before in range(30000): junk = before + 0.25
print(kept == value + 0.5)`);
    assert.equal(printed, 'True\n');
  });

  it('loses no stack to exceptions that follow a suspension', async () => {
    const text = 'import robot\ndef f(): robot.wait(0); 1 / 0\nwhile True:\n  try: f()\n  except: pass';
    assert.equal((await run(text, 10)).program.state, 'running');
  });
});
