// How long the Aseba compiler takes for a program that fills a Thymio, at its first call and once it is warm.
import { compile, CompileError, LONGEST_SOURCE } from '../dist/aseba/compiler/compile.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../dist/aseba/thymio/firmware.js';
import { verdict } from './daemon.js';

const TARGET_MILLISECONDS = 20;
const RUNS = 200;
const THYMIO = thymioMachine(NEWEST_FIRMWARE);

const rule = (k) => `
  # Rule ${k}
  when prox.horizontal[${k % 7}] > ${1000 + k} and not (state[${k % 4}] == ${k}) do
    for i in 0:3 do state[i] = state[i] * 3 + prox.horizontal[i] / 100 end
    motor.left.target = ${k} - abs state[0]
    call leds.top(${k}, 0, 32 - i)
  end`;
const rules = Array.from({ length: 30 }, (_, k) => rule(k)).join('');
const FULL = `var i\nvar state[4] = [0, 0, 0, 0]\nonevent prox${rules}`;

const filled = (start, piece) => start + piece.repeat((LONGEST_SOURCE - start.length) / piece.length);
const HOSTILE = [
  filled('var a[250] var b[250] ', 'a=b '),
  filled('var a ', 'a=1 '),
  filled('var a a=1', '+1'),
  filled('var a ', 'if a==1 then end '),
];

/** Of processor time, which includes that of V8's own compiler and collector. */
function milliseconds(source) {
  const began = process.cpuUsage();
  try {
    compile(source, THYMIO);
  } catch (error) {
    if (!(error instanceof CompileError) || source === FULL) throw error;
  }
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000;
}

const first = milliseconds(FULL);
const median = Array.from({ length: RUNS }, () => milliseconds(FULL)).sort((a, b) => a - b)[RUNS / 2];
console.log(
  `A program of ${compile(FULL, THYMIO).bytecode.length} words, of ${THYMIO.bytecodeSize} that fit:`,
);
for (const [name, time] of Object.entries({ 'first call': first, 'median afterwards': median }))
  console.log(
    `  ${name}: ${time.toFixed(2)} ms (under ${TARGET_MILLISECONDS}: ${verdict(time < TARGET_MILLISECONDS)})`,
  );
console.log(
  `The slowest of ${HOSTILE.length} texts at the limit of size: ${Math.max(...HOSTILE.map(milliseconds)).toFixed(0)} ms`,
);
