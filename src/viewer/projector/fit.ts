import type { Point } from '../../geometry/pose.js';
import { isConvex, type Quad } from './perspective.js';

/** Where the table's corners lie in the window. */
export interface Fit {
  /** As shares of the window's width and height. */
  readonly corners: Quad;
  /** The window's size when they were set. They hold for no other. */
  readonly window: Point | undefined;
}

/** Arenas of one size share their fit. `size` is such as "100x80". */
const keysOf = (size: string): [corners: string, window: string] => [
  `robobridge.corners.v1.${size}`,
  `robobridge.fitted-window.v1.${size}`,
];

export function storedFit(size: string): Fit | undefined {
  try {
    const [corners, window] = keysOf(size).map((key): unknown =>
      JSON.parse(localStorage.getItem(key) ?? 'null'),
    );
    return isConvex(corners as Quad)
      ? { corners: corners as Quad, window: (window as Point | null) ?? undefined }
      : undefined;
  } catch {
    return undefined;
  }
}

export function storeFit(size: string, fit: Fit | undefined): void {
  const values = [fit?.corners, fit?.window];
  keysOf(size).forEach((key, at) => {
    if (values[at]) localStorage.setItem(key, JSON.stringify(values[at]));
    else localStorage.removeItem(key);
  });
}
