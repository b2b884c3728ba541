import type { Point } from '../../geometry/pose.js';
import { Preference } from '../preferences.js';
import { isConvex, type Quad } from './perspective.js';

/** Where the table's corners lie in the window. */
export interface Fit {
  /** As shares of the window's width and height. */
  readonly corners: Quad;
  /** The window's size when they were set. They hold for no other. */
  readonly window: Point | undefined;
}

/** Arenas of one size share their fit. `size` is such as "100x80". */
const storesOf = (size: string): Record<keyof Fit, Preference> => ({
  corners: new Preference(`corners.v1.${size}`),
  window: new Preference(`fitted-window.v1.${size}`),
});

export function storedFit(size: string): Fit | undefined {
  const { corners, window } = storesOf(size);
  const fit = { corners: corners.json as Quad, window: window.json as Point | undefined };
  try {
    return isConvex(fit.corners) ? fit : undefined;
  } catch {
    return undefined;
  }
}

export function storeFit(size: string, fit: Fit | undefined): void {
  const { corners, window } = storesOf(size);
  corners.json = fit?.corners;
  window.json = fit?.window;
}
