// JavaScript engines round sines and the like differently, and over a long contact the last bit can decide a bout.
// These are Taylor series, made only of operations that every engine rounds alike. They are good to about 1e-15.

const factorial = (count: number): number => (count < 2 ? 1 : count * factorial(count - 1));
const signOf = (power: number): number => (power % 2 ? -1 : 1);

/** The polynomial with these coefficients. */
function series(length: number, coefficient: (power: number) => number): (x: number) => number {
  const highestFirst = Array.from({ length }, (_, at) => coefficient(length - 1 - at));
  return (x) => highestFirst.reduce((sum, each) => sum * x + each, 0);
}

// All but the last take the square of their argument.
const sineOverX = series(9, (power) => signOf(power) / factorial(2 * power + 1));
const cosine = series(9, (power) => signOf(power) / factorial(2 * power));
const arctangentOverX = series(12, (power) => signOf(power) / (2 * power + 1));
const exponential = series(14, (power) => 1 / factorial(power));

const QUARTER_TURN = Math.PI / 2;
/** Beyond this, an exponential is all but 0 or infinite. */
const LARGEST_EXPONENT = 700;
const native = { atan2: Math.atan2, exp: Math.exp };

/** `x - count * unit`, in two parts, of which the larger is exact. */
function remainder(x: number, count: number, unit: number): number {
  const coarse = Math.fround(unit);
  return x - count * coarse - count * (unit - coarse);
}

function shiftedSine(x: number, quarterTurns: number): number {
  const count = Math.round(x / QUARTER_TURN);
  const rest = remainder(x, count, QUARTER_TURN);
  const quadrant = (count + quarterTurns) & 3;
  const value = quadrant % 2 ? cosine(rest * rest) : rest * sineOverX(rest * rest);
  return quadrant < 2 ? value : -value;
}

const tangentOfHalf = (tangent: number): number => tangent / (1 + Math.sqrt(1 + tangent * tangent));

function atan(x: number): number {
  if (Math.abs(x) > 1) return Math.sign(x) * QUARTER_TURN - atan(1 / x);
  const small = tangentOfHalf(tangentOfHalf(x));
  return 4 * small * arctangentOverX(small * small);
}

function atan2(y: number, x: number): number {
  // The standard fixes the results on the axes.
  if (x === 0 || y === 0) return native.atan2(y, x);
  return atan(y / x) + (x < 0 ? Math.sign(y) * Math.PI : 0);
}

export const PORTABLE_MATH = {
  sin: (x: number): number => shiftedSine(x, 0),
  cos: (x: number): number => shiftedSine(x, 1),
  atan,
  atan2,
  acos: (x: number): number => atan2(Math.sqrt((1 - x) * (1 + x)), x),
  hypot: (...sides: number[]): number => Math.sqrt(sides.reduce((sum, side) => sum + side * side, 0)),
  exp(x: number): number {
    if (Math.abs(x) > LARGEST_EXPONENT) return native.exp(x);
    const doublings = Math.round(x / Math.LN2);
    return exponential(remainder(x, doublings, Math.LN2)) * 2 ** doublings;
  },
};

/** For a thread that only marks or practises. Import the session after this, since it makes tables as it loads. */
export function adoptPortableMath(): void {
  Object.assign(Math, PORTABLE_MATH);
}
