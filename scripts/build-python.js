// Rewrites npm's MicroPython so that it can be metered and suspended, and writes it, with the Python files that run
// in it, into one module, which Node and browsers load alike. src/programs/python/sandbox.ts is its other half.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

const ORIGINAL = 'node_modules/@micropython/micropython-webassembly-pyscript/micropython.wasm';
const CACHE = 'node_modules/.cache/robobridge';
const SOURCES = {
  'sandbox.py': 'src/programs/python/guest/sandbox.py',
  'program/host.py': 'src/programs/python/guest/host.py',
  'program/robot.py': 'python/robobridge/program/robot.py',
  'program/thymio.py': 'python/robobridge/program/thymio.py',
};

// The numbers here and in src/programs/python/layout.ts hold for this file alone.
const ORIGINAL_SHA256 = '06338c955b03c5700aa0069015d3e392d76836ef8e2ce25bedbe59b88ccd373c';
/** `gc_collect`, which as built only notes that a collection is due once the program has ended. */
const COLLECT = '$1218';
const COLLECT_START = '$18';
const COLLECT_END = '$20';
const STACK_POINTER = '$global$0';

/** In pages of 64 KiB. The sandbox decides how far it may grow. */
const FIRST_MEMORY = 8;
const BYTES_PER_FUEL = 32;
/** Only loops can be suspended, so recursion without any is ended at this debt. */
const MOST_DEBT = 1_000_000;

const spend = (amount) => `(global.set $fuel (i32.sub (global.get $fuel) ${amount}))`;
const SPEND_ONE = spend('(i32.const 1)');
const AT_LOOP = `${SPEND_ONE} (if (i32.lt_s (global.get $fuel) (i32.const 0)) (then (call $pause (i32.const 0))))`;
const AT_CALL = `${SPEND_ONE} (if (i32.lt_s (global.get $fuel) (i32.const -${MOST_DEBT})) (then (unreachable)))`;

/** The collector frees a part of the heap whose last used block is number 0, even if that one is alive. */
function keepingHeap(text) {
  return text.replace(/(\(br_if \$block18\s+\(i32\.eqz\s+)\(local\.get \$4\)/, '$1(i32.const 1)');
}

function meterFunction(text) {
  if (text.startsWith(`(func ${COLLECT_END}\n`)) text = keepingHeap(text);
  if (text.startsWith(`(func ${COLLECT}\n`)) return `(func ${COLLECT} (call $pause (i32.const 1)))`;
  return text
    .replace(/^.*\n( {2}\(local .*\n)*/, (head) => (text.includes('(call') ? head + AT_CALL : head))
    .replace(/\(loop.*/g, (head) => `${head} ${AT_LOOP}`)
    .replace(/\(memory\.(copy|fill)/g, (_, operation) => `(call $metered_${operation}`);
}

function meteredBulk(operation) {
  return `(func $metered_${operation} (param i32 i32 i32)
    ${spend(`(i32.div_u (local.get 2) (i32.const ${BYTES_PER_FUEL}))`)}
    (memory.${operation} (local.get 0) (local.get 1) (local.get 2)))`;
}

/** An exception skips its callees' epilogues. The stack pointer is kept in a local, which outlives a suspension. */
function restoringStack(name, type) {
  const args = /param([ i32]*)/.exec(type)[1].match(/i32/g);
  return `(func ${name} ${type} (local $before i32)
    (local.set $before (global.get ${STACK_POINTER}))
    (call ${name}_import ${args.map((_, index) => `(local.get ${index})`).join(' ')})
    (global.set ${STACK_POINTER} (local.get $before)))`;
}

function meter(text) {
  const [head, ...functions] = text.split(/\n (?=\(func )/);
  const added = [meteredBulk('copy'), meteredBulk('fill')];
  const declarations = head
    .replace(/(\(import "env" "invoke_\w+" \(func )(\S+) (.*)\)\)/g, (_, start, name, type) => {
      added.push(restoringStack(name, type));
      return `${start}${name}_import ${type}))`;
    })
    .replace('(import ', () => '(import "env" "pause" (func $pause (param i32))) (import ')
    .replace(/\(memory (\S+) \d+/, `(memory $1 ${FIRST_MEMORY}`);
  return `${declarations}
    (global $fuel (mut i32) (i32.const 0))
    (export "fuel" (global $fuel))
    (export "stackPointer" (global ${STACK_POINTER}))
    (export "startCollection" (func ${COLLECT_START}))
    (export "endCollection" (func ${COLLECT_END}))
    ${[...added, ...functions.map(meterFunction)].join('\n')}`;
}

async function rewrite(original) {
  const { default: binaryen } = await import('binaryen');
  const { MutableGlobals, SignExt, BulkMemory, BulkMemoryOpt, NontrappingFPToInt } = binaryen.Features;
  const features = MutableGlobals | SignExt | BulkMemory | BulkMemoryOpt | NontrappingFPToInt;
  const module = binaryen.parseText(meter(binaryen.readBinary(original).emitText()));
  module.setFeatures(features);
  binaryen.setOptimizeLevel(1);
  binaryen.setPassArgument('asyncify-imports', 'env.pause,env.call1,env.invoke_*');
  module.runPasses(['asyncify']);
  module.optimize();
  if (!module.validate()) throw new Error('The rewritten MicroPython is not valid.');
  return module.emitBinary();
}

const sha256 = (...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
const original = readFileSync(ORIGINAL);
if (sha256(original) !== ORIGINAL_SHA256)
  throw new Error(`${ORIGINAL} is not the pinned one. Find its functions and addresses anew.`);

// The rewriting takes a quarter of a minute, so it is done once for each version of this script.
const cached = `${CACHE}/${sha256(readFileSync(new URL(import.meta.url)))}.wasm`;
if (!existsSync(cached)) {
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(`${cached}.${process.pid}`, await rewrite(original));
  renameSync(`${cached}.${process.pid}`, cached);
}

const sources = Object.entries(SOURCES).map(([name, path]) => [name, readFileSync(path, 'utf8')]);
const licence = readFileSync('LICENSE', 'utf8').replace(
  /^Copyright.*/m,
  'MicroPython: Copyright (c) 2013-2025 Damien P. George and contributors',
);
mkdirSync('dist/programs/python', { recursive: true });
writeFileSync(
  'dist/programs/python/micropython.js',
  `/*! ${licence}*/
export const SOURCES = ${JSON.stringify(Object.fromEntries(sources))};
export const BASE64 = '${readFileSync(cached, 'base64')}';
`,
);
