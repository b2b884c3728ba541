import { CompileError, positionIn } from '../../aseba/compiler/error.js';
import type { Language, Source } from '../language.js';
import { type Failure, failureIn, sentenceOf } from './failures.js';
import { Image } from './image.js';
import { type PythonCode, PythonRun } from './run.js';
import { NO_HOST } from './sandbox.js';
import { bareCode, oddCharacterIn, type Slip, slipBehind } from './syntax.js';

const MOST_CHARACTERS = 50_000;
const COMPILING_FUEL = 12_000_000;

// python/robobridge/__main__.py has these three too.
const THYMIO_NAMES =
  /\b(nf_\w+|motor_(left|right)_(target|speed)|leds_(top|circle|bottom_\w+)|prox_(horizontal|ground_\w+)|timer_period|import clock)\b/;
const IMPORTS_ROBOT = /^[ \t]*(import|from) .*\brobot\b/m;
const WHILE = /^[ \t]*while\b/gm;

export async function loadPython(): Promise<Language<PythonCode>> {
  const image = await Image.load();
  return {
    compile: (source) => compile(image, source),
    start: (code, context) => new PythonRun(image, code, context),
  };
}

function compile(image: Image, source: Source): PythonCode {
  const text = source.text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const refuse = (slip: Slip): CompileError =>
    new CompileError(sentenceOf(slip), positionIn(text, slip.offset), source.file);
  if (text.length > MOST_CHARACTERS)
    throw refuse({ code: 'too-long', values: [String(MOST_CHARACTERS)], offset: 0 });
  const code = bareCode(text);
  const odd = oddCharacterIn(code);
  if (odd) throw refuse(odd);
  const failure = failureToCompile(image, text);
  if (failure) throw refuse(slipBehind(failure, text));

  const isDialect = code.includes('@onevent') || (THYMIO_NAMES.test(code) && !IMPORTS_ROBOT.test(code));
  if (!isDialect) return { text, isDialect };
  // On a Thymio, the sensors' variables change and the motors obey even during a loop.
  const refresh = (start: string, offset: number): string =>
    code.startsWith(start, offset) ? `${start} _refresh() or ` : start;
  return { text: text.replace(WHILE, refresh), isDialect };
}

function failureToCompile(image: Image, text: string): Failure | undefined {
  const sandbox = image.start(text, 0, false);
  let traceback = '';
  sandbox.fuel = COMPILING_FUEL;
  sandbox.host = {
    ...NO_HOST,
    write: (part) => (traceback += part),
    call: (name) => {
      if (name === 'compiled') sandbox.suspend();
      return 0;
    },
  };
  try {
    // The compiler works out constants, and may take as long over 9 ** 9 ** 9 as the program would.
    if (sandbox.run() !== 'ended') return undefined;
  } catch {
    // The compiler recurses, and so has a deep enough expression overflow its stack.
  }
  return /^(Syntax|Indentation)Error/m.test(traceback) ? failureIn(traceback, text) : { code: 'too-complex' };
}
