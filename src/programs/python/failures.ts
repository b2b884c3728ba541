import { nearestTo } from '../../support/text.js';
import { ROBOT_FUNCTIONS } from './functions.js';

/** What a beginner is told. The codes are stable, for translations. `{0}` and so on stand for a failure's values. */
export const SENTENCES = {
  syntax: 'Python cannot read this line. Check its brackets, commas, colons and quotes.',
  'missing-colon': 'A line that begins with "{0}" must end with a colon.',
  'single-equals': 'To compare, write ==. A single = gives a variable a value.',
  'else-if': 'Write "elif" for "else if".',
  'print-brackets': 'Put what you print in brackets, as in print("hello").',
  'no-match': 'This Python has no "match". Use "if" and "elif".',
  'open-bracket': 'This {0} is never closed.',
  'stray-bracket': 'This {0} closes no bracket of its kind.',
  'open-quote': 'This text has no closing quote.',
  'odd-character': 'Python does not know the character {0} ({1}). Delete it, and type it again.',
  'needs-indent': 'After a colon, the next line must be indented.',
  indent: 'This line is indented, but the line before it does not end with a colon.',
  unindent: 'This line is not indented like any of the lines that it could belong to.',
  misplaced: '"{0}" cannot stand here. It belongs in a loop or a function.',
  'too-long': 'The program is too long. It may have {0} characters.',
  'too-complex': 'The program is too much for Python to read. Split long lines and long lists.',
  'unknown-name': 'The name "{0}" has no value yet. Check its spelling, or give it a value first.',
  'misspelt-name': 'The name "{0}" is not known. Did you mean "{1}"?',
  'not-imported': 'Write "import {0}" at the top of the program.',
  'needs-global':
    'A variable is used before it has a value. If it is from outside the function, declare it "global".',
  'unknown-attribute': 'A value of the type {0} has no "{1}".',
  'unknown-in-module': 'The module has no "{0}".',
  'misspelt-function': 'The robot has no "{0}". Did you mean "{1}"?',
  'unknown-module': 'There is no module "{0}" here. For more modules, use "python -m robobridge".',
  'division-by-zero': 'A number was divided by zero.',
  index:
    'The list has no item at this place. Its first is number 0, and its last is one less than its length.',
  key: 'The dictionary has no key {0}.',
  'mixed-types': 'Values of the types {0} and {1} cannot be combined or compared like this.',
  'text-plus-number': 'To add a number to a text, put str() round the number.',
  'wrong-type': 'A value of the type {0} stands where {1} is needed.',
  arguments: 'The function takes {0} in its brackets, but was given {1}.',
  'not-callable': 'A value of the type {0} is no function, so no round brackets may follow it.',
  'not-a-list': 'A value of the type {0} is no list. If it is a function, put () after it.',
  'not-a-number': 'This text cannot be read as a number.',
  'math-domain': 'This calculation has no result, as with the root of a negative number.',
  'needs-number': 'robot.{0} needs a number, but was given {1}.',
  'too-small': 'robot.{0} cannot take {1}. Give it a number above 0.',
  'unknown-button': 'There is no button {0}. Use "forward", "backward", "left", "right" or "center".',
  'unknown-event':
    'A Thymio has no event "{0}". Name the function like its event, such as "prox" or "timer0".',
  'needs-thymio': 'This program uses the variables of a Thymio. For other robots, write "import robot".',
  recursion: 'Functions have called each other too deeply. Does one call itself without end?',
  memory: 'The program has run out of memory. Does a list or a text grow without end?',
  'no-files': 'A program on a robot has no files and no network.',
  'no-keyboard': 'A robot has no keyboard. Use robot.pressed() to read its buttons.',
  other: 'Python says: {0}',
  crash: 'Python itself broke down here. Are lists or calls nested very deeply?',
  'ended-at-once': 'The program has ended, so the wheels stopped at once. Add a wait to let them turn.',
} as const;

export interface Failure {
  readonly code: keyof typeof SENTENCES;
  readonly values?: readonly string[];
  readonly line?: number | undefined;
}

export function sentenceOf({ code, values = [] }: Failure): string {
  return SENTENCES[code].replace(/\{(\d)\}/g, (_, index: string) => values[Number(index)] ?? '');
}

/** MicroPython's messages, and those of our own modules. The groups are the values. */
const MESSAGES: readonly (readonly [RegExp, Failure['code']])[] = [
  [/^IndentationError: unindent/, 'unindent'],
  [/^IndentationError/, 'indent'],
  [/^SyntaxError: '(\w+)'.* outside/, 'misplaced'],
  [/^SyntaxError/, 'syntax'],
  [/^NameError: name '(robot|math|random|time|clock)' isn't/, 'not-imported'],
  [/^NameError: name '(.*)' isn't/, 'unknown-name'],
  [/^NameError: local variable/, 'needs-global'],
  [/^AttributeError: (?:'module' object|module '.*') has no attribute '(.*)'/, 'unknown-in-module'],
  [/^ImportError: can't import name (.*)/, 'unknown-in-module'],
  [/^AttributeError: '(.*)' object has no attribute '(.*)'/, 'unknown-attribute'],
  [/^ImportError: no module named '(.*)'/, 'unknown-module'],
  [/^ZeroDivisionError/, 'division-by-zero'],
  [/^IndexError: .*out of range/, 'index'],
  [/^KeyError: (.+)/, 'key'],
  [/^TypeError: robot\.(\w+) needs a number, not (.*)/, 'needs-number'],
  [/^ValueError: robot\.(\w+) cannot take (.*)/, 'too-small'],
  [/^ValueError: robot\.pressed knows no button (.*)/, 'unknown-button'],
  [/^ValueError: a Thymio has no event (.*)/, 'unknown-event'],
  [/^TypeError: unsupported types for __add__: 'str', '(?:int|float)'/, 'text-plus-number'],
  [/^TypeError: unsupported types for \w+: '(.*)', '(.*)'/, 'mixed-types'],
  [/^TypeError: can't convert '?(\w+)'?(?: object)? to (\w+)/, 'wrong-type'],
  [/^TypeError: \S+ takes (\d+) positional arguments but (\d+)/, 'arguments'],
  [/^TypeError: '(.*)' object isn't callable/, 'not-callable'],
  [/^TypeError: '(.*)' object isn't (?:subscriptable|iterable)/, 'not-a-list'],
  [/^ValueError: invalid syntax for/, 'not-a-number'],
  [/^ValueError: math domain/, 'math-domain'],
  [/^RuntimeError: (?:pystack exhausted|maximum recursion)/, 'recursion'],
  [/^MemoryError/, 'memory'],
  [/^OSError: no keyboard/, 'no-keyboard'],
  [/^OSError: (?:\[Errno )?\d/, 'no-files'],
];
const COMMON_NAMES = ['True', 'False', 'None', 'print', 'range', 'robot'];
const LONGEST_MESSAGE = 200;

/** What a traceback says of this source. */
export function failureIn(traceback: string, source: string): Failure {
  const lines = traceback.split('\n');
  const end = lines.findIndex((line) => !/^(Traceback| {2}File )/.test(line));
  const frames = lines.slice(0, end).map((line) => /^ {2}File "<program>", line (\d+)/.exec(line)?.[1]);
  const line = Number(frames.findLast(Boolean)) || undefined;
  const message = (lines[end] ?? '').slice(0, LONGEST_MESSAGE);
  const [pattern, code] = MESSAGES.find(([pattern]) => pattern.test(message)) ?? [/(.*)/, 'other'];
  const values = pattern.exec(message)?.slice(1) ?? [];
  return { ...(misspelling(code, values[0] ?? '', source) ?? { code, values }), line };
}

function misspelling(code: Failure['code'], name: string, source: string): Failure | undefined {
  const among = (found: Failure['code'], names: string[]): Failure | undefined => {
    const meant = nearestTo(name, new Set(names.filter((other) => other !== name)));
    return meant === undefined ? undefined : { code: found, values: [name, meant] };
  };
  if (code === 'unknown-in-module' && source.includes(`robot.${name}`))
    return among(
      'misspelt-function',
      ROBOT_FUNCTIONS.map(({ name }) => name),
    );
  if (code !== 'unknown-name') return undefined;
  const defined = source.match(/(?<=^def )\w+|\b\w+(?= ?=[^=])/gm) ?? [];
  return among('misspelt-name', [...defined, ...COMMON_NAMES]);
}
