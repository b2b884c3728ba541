import type { SensorMode } from '../devices/sensor-mode.js';
import type { Readings } from './state.js';

/**
 * What a physical robot reports. `real` is undefined while its readings are stale: `merged` then has the
 * world's alone, and `real` has zeros, so that clients still find lists of the usual length.
 */
export function combineReadings(mode: SensorMode, world: Readings, real: Readings | undefined): Readings {
  if (mode === 'world' || (mode === 'merged' && !real)) return world;
  const combine = (sensor: keyof Readings, moreUrgent: (a: number, b: number) => number): number[] =>
    world[sensor].map((value, index) => {
      const measured = real?.[sensor][index];
      return mode === 'real' ? (measured ?? 0) : moreUrgent(value, measured ?? value);
    });
  return { proximity: combine('proximity', Math.max), ground: combine('ground', Math.min) };
}
