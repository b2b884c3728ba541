// Where MicroPython keeps what it does not export. scripts/build-python.js refuses any other build of it.

/** The C stack grows down from here to 0, so that its overflow traps. */
export const C_STACK_TOP = 65536;
/** These point to the bottom and the top of the stack that holds Python's frames. */
export const FRAMES_START = 185116;
export const FRAMES_END = 185124;
/** Its size: so small that recursion raises a Python error before the C stack is full. */
export const FRAME_WORDS = 2048;

/** In the `mp_code_state_t` of a frame. Frames are not linked, but each is known by where its fields point. */
const FRAME = { function: 0, ip: 4, sp: 8, slots: 12, bytes: 20 };
const FUNCTION = { module: 4, bytecode: 12 };
const MODULE_GLOBALS = 4;
/** The bytes that are read of a function's table of lines, which a program may have overwritten. */
const LONGEST_PRELUDE = 65536;

/** The line of the innermost function that has the dictionary at `globals` as its globals. */
export function currentLine(memory: DataView, globals: number): number | undefined {
  const word = (address: number): number =>
    address + 4 <= memory.byteLength ? memory.getUint32(address, true) : 0;
  const top = Math.min(word(FRAMES_END), memory.byteLength);
  const bottom = Math.max(word(FRAMES_START), top - 4 * FRAME_WORDS);
  for (let frame = top - FRAME.bytes; frame >= bottom; frame -= 4) {
    const used = word(frame + FRAME.sp) + 4 - frame - FRAME.bytes;
    if (used < 0 || used > 4 * memory.getUint16(frame + FRAME.slots, true)) continue;
    const running = word(frame + FRAME.function);
    if (word(word(running + FUNCTION.module) + MODULE_GLOBALS) !== globals) continue;
    const start = word(running + FUNCTION.bytecode);
    const offset = word(frame + FRAME.ip) - start;
    if (offset > 0)
      return lineAt(new Uint8Array(memory.buffer).subarray(start, start + LONGEST_PRELUDE), offset);
  }
  return undefined;
}

/** Follows the prelude of a function's bytecode, as MicroPython's py/bc.h describes it. */
function lineAt(bytecode: Uint8Array, offset: number): number {
  let at = 0;
  const next = (): number => bytecode[at++] ?? 0;
  const nextGroup = (): number[] => {
    const bytes = [next()];
    while ((bytes.at(-1) ?? 0) >= 0x80) bytes.push(next());
    return bytes;
  };
  const bitsOf = (bytes: number[], shift: number, width: number): number =>
    bytes.reduce((sum, byte, index) => sum + (((byte >> shift) & (2 ** width - 1)) << (width * index)), 0);

  const [first = 0, ...signature] = nextGroup();
  const parameters = (first & 3) + 4 * bitsOf(signature, 2, 1) + bitsOf(signature, 3, 1);
  const sizes = nextGroup();
  const tableEnd = Math.min(at + bitsOf(sizes, 1, 6), bytecode.length);
  let left = offset - tableEnd - bitsOf(sizes, 0, 1);
  for (let name = 0; name <= parameters && at < tableEnd; name++) nextGroup();

  let line = 1;
  while (at < tableEnd) {
    const entry = next();
    const isShort = entry < 0x80;
    left -= entry & (isShort ? 0x1f : 0xf);
    if (left < 0) break;
    line += isShort ? entry >> 5 : ((entry << 4) & 0x700) | next();
  }
  return line;
}
