import * as z from 'zod/mini';
import type { Point } from '../../geometry/pose.js';
import { Preference } from '../preferences.js';
import { isConvex, type Quad } from './perspective.js';

const POINT = z.object({ x: z.number(), y: z.number() });
const QUAD = z.tuple([POINT, POINT, POINT, POINT]);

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
  const { data } = QUAD.safeParse(corners.json);
  return data && isConvex(data) ? { corners: data, window: POINT.safeParse(window.json).data } : undefined;
}

export function storeFit(size: string, fit: Fit | undefined): void {
  const { corners, window } = storesOf(size);
  corners.json = fit?.corners;
  window.json = fit?.window;
}
