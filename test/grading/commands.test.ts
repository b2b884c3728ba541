import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openSession } from '../../src/index.js';
import { handInText, parseHandIn } from '../../src/session/task/hand-in.js';
import { summarise } from '../../src/session/task/marks.js';
import { playTask } from '../../src/session/task/play.js';
import { loadWorld } from '../../src/world/load.js';
import { projectPath, runRobobridge, temporaryFolder } from '../support/processes.js';
import { thymio, worldText } from '../support/worlds.js';

const FIXTURE = projectPath('test/grading/fixtures/version-1.robobridge');
const PARK = ['--world', 'course/2-park.json'];
const PARKS = readFileSync(projectPath('worlds/course/solutions/2-park.py'), 'utf8');
const drives = (speed) => `import robot\nrobot.drive(${speed}, ${speed})\nrobot.wait(99)\n`;
const handIn = (file, text, title = 'Park') =>
  handInText({ task: { title, text: '' }, program: { file, text } });

function folderOf(files) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

async function linesOf(...args) {
  const { status, stdout, stderr } = await runRobobridge(args);
  assert.equal(status, 0, stderr);
  return { lines: stdout.trimEnd().split('\n'), stderr };
}

async function assertRefused(args, message) {
  const { status, stdout, stderr } = await runRobobridge(args);
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, message);
}

describe('grade', () => {
  it('gives every file of a class its row, whatever is wrong with the others', async () => {
    const folder = folderOf({
      '=1+1, "x".py': 'if x\n',
      'ada/park.py': `\uFEFF${PARKS.replaceAll('\n', '\r\n')}`,
      'bob/park.py': 'print("noise")\n1 / 0\n',
      'cut.robobridge': handIn('a.py', PARKS).slice(0, 50),
      'essay.docx': 'PK',
      'hang.aesl': 'var a\nwhile a == 0 do a = 0 end',
      'hang.py': 'while True:\n    pass\n',
      'latin.py': Buffer.from('# é', 'latin1'),
      'other.robobridge': handIn('a.py', PARKS, 'Sumo'),
      'script.js': 'import fs from "node:fs"; fs.writeFileSync(new URL("ran", import.meta.url), "");',
      '.DS_Store': '',
    });
    const { lines, stderr } = await linesOf('grade', ...PARK, folder, FIXTURE);
    const expected = [
      /^program,seeds,passed,points,note$/,
      /^"'=1\+1, ""x"".py",5,0,0,"It does not compile. Line 1: /,
      /^park.py,5,5,3,This is .*ada.park.py.$/,
      /^park.py,5,0,0,"Seed 1, .*failed in line 2 .*This is .*bob.park.py."$/,
      /^cut.robobridge,5,0,0,This is no whole hand-in/,
      /^hang.aesl,5,0,0,.*it hung/,
      /^hang.py,5,0,1,.*It may hang there/,
      /^latin.py,5,0,0,This is not UTF-8/,
      /^other.robobridge,5,5,3,"It was saved for the task ""Sumo""."$/,
      /^script.js,5,0,0,.*--trust/,
      /^version-1.robobridge,5,5,3,$/,
    ];
    assert.equal(lines.length, expected.length, lines.join('\n'));
    expected.forEach((pattern, at) => assert.match(lines[at], pattern));
    assert.match(stderr, /essay.docx is left out/);
    assert.doesNotMatch(stderr, /DS_Store/);
    assert.ok(!existsSync(join(folder, 'ran')));
  });

  it('gives the marks that a page would, on the seeds that are asked for', async () => {
    const program = { file: 'blind.py', text: 'import robot\nrobot.move(35)\n' };
    const { world } = loadWorld('course/2-park');
    const marks = summarise(await Promise.all([2, 3, 5].map((seed) => playTask(world, program, seed))));
    assert.ok(marks.passed > 0 && marks.passed < 3);
    const { lines } = await linesOf(
      'grade',
      ...PARK,
      '--seeds',
      '2-3,5',
      folderOf({ 'blind.py': program.text }),
    );
    assert.equal(lines[1], `blind.py,3,${marks.passed},${marks.points},"${marks.note}"`);
  });

  it('runs JavaScript with --trust, but never a file that a hand-in names', async () => {
    const folder = folderOf({
      'park.mjs': 'export default (s) => (s.groundSensorValues[0] < 500 ? [0, 0] : [10, 10]);',
    });
    writeFileSync(join(folder, 'sly.robobridge'), handIn(join(folder, 'park.mjs'), ''));
    const { lines } = await linesOf('grade', ...PARK, '--trust', '--seeds', '1', folder);
    assert.equal(lines[1], 'park.mjs,1,1,3,');
    assert.match(lines[2], /^sly.robobridge,1,0,0,.*cannot hold JavaScript/);
  });

  it('refuses the teacher’s own slips, and marks nobody for them', async () => {
    await assertRefused(['grade', '--world', 'sumo', FIXTURE], /no task/);
    await assertRefused(['grade', ...PARK, FIXTURE, 'nowhere'], /nowhere: cannot be read/);
    await assertRefused(['grade', ...PARK, temporaryFolder()], /no program in/);
    const task = { type: 'task', title: 'T', checks: [{ noContact: true }] };
    const robots = [thymio('A', 20, 20), { ...thymio('B', 60, 20), program: 'rival.py' }];
    const folder = folderOf({ 'world.json': worldText([...robots, task]), 'rival.py': 'if x\n' });
    await assertRefused(['grade', '--world', join(folder, 'world.json'), FIXTURE], /rival.py:1/);
  });
});

describe('tournament', () => {
  /** The first robot has a head start, which decides between equal programs. */
  const race = () => {
    const goal = { type: 'zone', name: 'goal', x: 60, y: 0, sizex: 10, sizey: 200 };
    const match = { type: 'match', rule: 'reach', zone: 'goal', seconds: 10 };
    const text = worldText([thymio('A', 25, 50), thymio('B', 20, 100), goal, match]);
    return ['--world', join(folderOf({ 'race.json': text }), 'race.json')];
  };

  it('plays every pairing from both sides, and ranks the programs', async () => {
    const folder = folderOf({
      'broken.py': 'if x\n',
      'crash.py': 'print("noise")\n1 / 0\n',
      'fast.robobridge': handIn('a.aesl', 'motor.left.target = 500\nmotor.right.target = 500'),
      'slow.py': drives(8),
      'twin.py': drives(8),
    });
    const { lines, stderr } = await linesOf('tournament', ...race(), folder);
    assert.deepEqual(lines, [
      'rank,program,played,won,drawn,lost,points',
      '1,fast.robobridge,24,24,0,0,72',
      '2,slow.py,24,15,0,9,45',
      '2,twin.py,24,15,0,9,45',
      '4,crash.py,24,6,0,18,18',
      '5,broken.py,24,0,0,24,0',
    ]);
    assert.match(stderr, /broken.py could not play. It does not compile. Line 1/);
    assert.match(stderr, /crash.py failed in 18 of 24 bouts. .*line 2/);
    assert.doesNotMatch(stderr, /noise/);
  });

  it('goes on without JavaScript that hangs, and gives a point for a draw', async () => {
    const folder = folderOf({ 'a.py': '', 'b.py': '', 'loop.mjs': 'export default () => { for (;;); };' });
    const { lines, stderr } = await linesOf('tournament', ...race(), '--trust', '--seeds', '1', folder);
    assert.deepEqual(lines.slice(1), ['1,a.py,4,2,2,0,8', '1,b.py,4,2,2,0,8', '3,loop.mjs,4,0,0,4,0']);
    assert.match(stderr, /loop.mjs could not play.*it hung/);
  });

  it('needs a match and two programs', async () => {
    await assertRefused(['tournament', ...PARK, FIXTURE], /no match/);
    await assertRefused(['tournament', '--world', 'sumo', FIXTURE], /needs 2 to 200 programs/);
  });
});

describe('a hand-in file', () => {
  it('opens as the first version wrote it, and refuses a later one', () => {
    const text = readFileSync(FIXTURE, 'utf8');
    const opened = parseHandIn(text, 'a');
    assert.deepEqual([opened.pupil, opened.program.file], ['Zoé', 'park.py']);
    assert.equal(handInText(opened), text);
    assert.throws(() => parseHandIn(text.replace('"version": 1', '"version": 2'), 'a'), /version 2.*Upgrade/);
  });

  it('is a program to the other commands and to the library', async () => {
    await linesOf('compile', FIXTURE);
    const { lines } = await linesOf('run', ...PARK, '--program', FIXTURE, '--seeds', '1', '--duration', '15');
    assert.ok(Number(lines[1].split(',')[5]) > 112, lines[1]);
    const session = await openSession({ world: 'course/2-park' });
    await session.robots[0].loadProgram(FIXTURE);
    await session.step(15);
    assert.ok(session.robots[0].sensors().pos[0] > 112);
    await session.close();
  });
});

describe('a match that the library calls', () => {
  it('is played to its end, again and again, or stepped by the script', async () => {
    const session = await openSession({ world: 'sumo.json' });
    await session.robot('Thymio-02').loadProgram({ source: drives(-10), language: 'python' });
    for (const played of [1, 2]) {
      const { winner, reason, series } = await session.playMatch();
      assert.deepEqual([winner, reason, series.played], ['Thymio-01', 'Thymio-02 left the ring.', played]);
    }
    session.startMatch();
    session.robot('Thymio-01').setSpeed(-16, -16);
    await session.step(3);
    assert.equal(session.state().match.winner, 'Thymio-02');
    await session.close();
  });
});
