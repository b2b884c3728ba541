import { z } from 'zod';

// What the messages of a recording are made of.

export const number = z.number();
export const numbers = z.array(number);
export const time = number.describe('Arena time, s');
export const index = number.describe("Position in the world file's array");
export const pos = z.tuple([number, number]).describe('x and y, cm');
export const angle = number.describe('Degrees, anticlockwise from the x axis');
export const wheels = z.tuple([number, number]).describe('Left and right wheel, cm/s');
export const rgba = z
  .tuple([number, number, number, number])
  .describe('Red, green, blue and alpha, 0 to 255');
export const linkState = z.enum(['connecting', 'online', 'offline']);
