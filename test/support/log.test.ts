import assert from 'node:assert/strict';
import { createLog } from '../../src/support/log.js';

describe('the log', () => {
  function open(level = 'info') {
    const clock = { time: 0, now: () => clock.time };
    const lines = [];
    return { clock, lines, log: createLog({ level, clock, write: (...line) => lines.push(line.join(' ')) }) };
  }

  it('leaves out what is below its level', () => {
    const { log, lines } = open('warn');
    for (const level of ['debug', 'info', 'warn', 'error']) log[level]('x');
    assert.deepEqual(lines, ['warn x', 'error x']);
  });

  it('keeps a message on one line', () => {
    const { log, lines } = open();
    log.info('a\n<0>b\u001b[2J');
    assert.deepEqual(lines, ['info a\\u000a<0>b\\u001b[2J']);
  });

  it('shows a lasting fault once a minute, and counts the rest', () => {
    const { log, lines, clock } = open();
    for (let turn = 0; turn < 36_000; turn++, clock.time = turn / 10) log.warn('lost');
    assert.equal(lines.length, 10 + 59);
    assert.equal(lines[9], 'warn lost (further repeats are left out for a while)');
    assert.match(lines.at(-1), /^warn lost \((598|599|600) repeats were left out\)$/);
    log.warn('something else');
    assert.equal(lines.at(-1), 'warn something else');
  });

  it('shows a fault whose words change once a second, and other levels in full', () => {
    const { log, lines, clock } = open();
    for (let client = 0; client < 5000; client++) log.info(`dropped ${client}`);
    assert.equal(lines.length, 1000);
    log.warn('pick it up');
    clock.time = 1;
    log.info('next');
    assert.deepEqual(lines.slice(1000), ['warn pick it up', 'info next (4000 lines were left out)']);
  });

  it('shows every time what a person does now and then', () => {
    const { log, lines, clock } = open();
    for (; clock.time < 6000; clock.time += 60) log.info('reloaded');
    assert.deepEqual(lines, Array(100).fill('info reloaded'));
  });
});
