import { toRadians } from '../../geometry/pose.js';

export const RED = '#ff2a2a';
const CYAN = '#00c8e6';
export const ORANGE = '#ff8a00';

type Led = readonly [index: number, x: number, y: number, color: string];

/** The middle of its buttons, in centimetres ahead of the axle. */
export const BUTTONS_X = 4;
/** By RobWorld's indexes, with the ring clockwise from ahead. The protocol gives 0 to 2 no colour. */
export const THYMIO_LEDS: readonly Led[] = [
  [3, BUTTONS_X + 1.1, 0, RED],
  [4, BUTTONS_X - 1.1, 0, RED],
  [5, BUTTONS_X, 1.1, RED],
  [6, BUTTONS_X, -1.1, RED],
  ...Array.from({ length: 8 }, (_, step): Led => {
    const bearing = toRadians(-45 * step);
    return [7 + step, BUTTONS_X + 2.3 * Math.cos(bearing), 2.3 * Math.sin(bearing), ORANGE];
  }),
  ...[38, 20, 4, -4, -20, -38].map((degrees, step): Led => {
    const bearing = toRadians(degrees);
    return [15 + step, 7.4 * Math.cos(bearing), 7.4 * Math.sin(bearing), RED];
  }),
  [21, -2.4, 2.95, RED],
  [22, -2.4, -2.95, RED],
  [23, 4, 4.9, RED],
  [24, 3, 4.9, CYAN],
  [25, 3, -4.9, CYAN],
  [26, 4, -4.9, RED],
];
