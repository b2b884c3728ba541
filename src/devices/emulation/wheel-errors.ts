import { parseDecimal } from '../../support/text.js';

/** How an emulated robot's wheels differ from what its odometry measures. Both are fractions. */
export interface WheelErrors {
  /** The share of its travel that a wheel loses on average. It varies along the way, up to twice this. */
  readonly slip?: number;
  /** The right wheel is larger than the left one by this much. */
  readonly mismatch?: number;
}

export const WHEEL_ERROR_FORMS = {
  slip: 'from 0 to 0.5, or a percentage such as 2%',
  mismatch: 'from -0.5 to 0.5, or a percentage such as 1%',
};

/** Undefined for anything but the forms above. */
export function parseWheelError(name: keyof WheelErrors, text: string): number | undefined {
  const fraction = (parseDecimal(text.replace(/%$/, '')) ?? NaN) / (text.endsWith('%') ? 100 : 1);
  return fraction >= (name === 'slip' ? 0 : -0.5) && fraction <= 0.5 ? fraction : undefined;
}
