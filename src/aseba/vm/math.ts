import { nodeError } from './fault.js';
import { ANY, native, valueOf, type Native } from './native.js';
import { divide } from './operators.js';

export interface RandomState {
  randomState: number;
}

/** Angles take all 16 bits for a turn, and sines all 15 for 1. */
const RADIANS_PER_UNIT = Math.PI / 32768;
const sine = (angle: number): number => Math.round(32767 * Math.sin(angle * RADIANS_PER_UNIT));
const cosine = (angle: number): number => sine(angle + 16384);

/** Goes up one word at a time, as the firmware does, which shows when arguments overlap. */
function fill(dest: Int16Array, valueAt: (index: number) => number): void {
  for (let index = 0; index < dest.length; index++) dest[index] = valueAt(index);
}

function elementwise(
  name: string,
  formula: string,
  inputs: string[],
  compute: (a: number, b: number, c: number) => number,
): Native<unknown> {
  const sizes = Object.fromEntries(['dest', ...inputs].map((parameter) => [parameter, ANY]));
  return native(name, `dest = ${formula}, for each element`, sizes, (_, dest, a, b = a, c = a) =>
    fill(dest, (index) => compute(valueOf(a, index), valueOf(b, index), valueOf(c, index))),
  );
}

function squareRoot(value: number): number {
  if (value < 0) throw nodeError(`math.sqrt was given ${value}, which is negative`);
  return Math.sqrt(value);
}

/** In the order of the firmware's table. */
export const MATH_NATIVES: readonly Native<RandomState>[] = [
  elementwise('math.copy', 'src', ['src'], (value) => value),
  native('math.fill', 'Sets every element of dest to value', { dest: ANY, value: 1 }, (_, dest, value) =>
    dest.fill(valueOf(value)),
  ),
  native(
    'math.addscalar',
    'dest = src + scalar, for each element',
    { dest: ANY, src: ANY, scalar: 1 },
    (_, dest, source, scalar) => {
      const addend = valueOf(scalar);
      fill(dest, (index) => valueOf(source, index) + addend);
    },
  ),
  elementwise('math.add', 'a + b', ['a', 'b'], (a, b) => a + b),
  elementwise('math.sub', 'a - b', ['a', 'b'], (a, b) => a - b),
  elementwise('math.mul', 'a * b', ['a', 'b'], (a, b) => a * b),
  elementwise('math.div', 'a / b', ['a', 'b'], divide),
  elementwise('math.min', 'the smaller of a and b', ['a', 'b'], (a, b) => Math.min(a, b)),
  elementwise('math.max', 'the larger of a and b', ['a', 'b'], (a, b) => Math.max(a, b)),
  // Where the bounds cross, the firmware tests the upper one first.
  elementwise('math.clamp', 'src, kept between low and high', ['src', 'low', 'high'], (value, low, high) =>
    value > high ? high : Math.max(value, low),
  ),
  native(
    'math.dot',
    'dest = the dot product of a and b in 32 bits, shifted right',
    { dest: 1, a: ANY, b: ANY, shift: 1 },
    (_, dest, a, b, shift) => {
      const product = a.reduce((sum, value, index) => sum + value * valueOf(b, index), 0);
      dest[0] = valueOf(shift) > 32 ? 0 : product >> valueOf(shift);
    },
  ),
  native(
    'math.stat',
    'Finds the smallest, largest and mean value of src',
    { src: ANY, min: 1, max: 1, mean: 1 },
    (_, source, min, max, mean) => {
      let sum = 0;
      source.forEach((value, index) => {
        if (index === 0 || value < valueOf(min)) min[0] = value;
        if (index === 0 || value > valueOf(max)) max[0] = value;
        sum += value;
      });
      if (source.length > 0) mean[0] = sum / source.length;
    },
  ),
  native(
    'math.argbounds',
    'Finds where the smallest and the largest value of src first occur',
    { src: ANY, argmin: 1, argmax: 1 },
    (_, source, argmin, argmax) => {
      // As in the firmware, an array of nothing but one of these leaves that result as it was.
      let [min, max] = [32767, -32768];
      source.forEach((value, index) => {
        if (value < min) [min, argmin[0]] = [value, index];
        if (value > max) [max, argmax[0]] = [value, index];
      });
    },
  ),
  native('math.sort', 'Sorts array, smallest first', { array: ANY }, (_, array) => array.sort()),
  elementwise('math.muldiv', 'a * b / c in 32 bits', ['a', 'b', 'c'], (a, b, c) => divide(a * b, c)),
  elementwise('math.atan2', 'the angle of (x, y), where 32768 is pi', ['y', 'x'], (y, x) =>
    Math.round(Math.atan2(y, x) / RADIANS_PER_UNIT),
  ),
  elementwise('math.sin', '32767 * sin(x), where 32768 is pi', ['x'], sine),
  elementwise('math.cos', '32767 * cos(x), where 32768 is pi', ['x'], cosine),
  native('math.rot2', 'dest = v, turned by angle', { dest: 2, v: 2, angle: 1 }, (_, dest, vector, angle) => {
    const [x, y] = [valueOf(vector), valueOf(vector, 1)];
    const [cos, sin] = [cosine(valueOf(angle)), sine(valueOf(angle))];
    dest.set([(cos * x - sin * y) >> 15, (cos * y + sin * x) >> 15]);
  }),
  elementwise('math.sqrt', 'the square root of x, rounded down', ['x'], squareRoot),
  native('math.rand', 'Fills dest with random values', { dest: ANY }, (context: RandomState, dest) =>
    fill(dest, () => (context.randomState = (25173 * context.randomState + 13849) & 0xffff)),
  ),
];
