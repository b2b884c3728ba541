import { isIP } from 'node:net';
import { z } from 'zod';
import { robotTypes } from '../robots/registry.js';
import { typedNumber } from '../support/schema.js';

/** One kilometre. */
const LONGEST_LENGTH = 100_000;
/** Smaller sizes and masses would lose the contact arithmetic its precision. */
const SMALLEST = 0.001;

const length = typedNumber(z.number().min(SMALLEST).max(LONGEST_LENGTH));
const coordinate = typedNumber(z.number().min(0).max(LONGEST_LENGTH));
const offset = typedNumber(z.number().min(-LONGEST_LENGTH).max(LONGEST_LENGTH)).default(0);
const cartSide = typedNumber(z.number().min(0.1).max(LONGEST_LENGTH));
const path = z.string().max(4096);
const angle = typedNumber(z.number().min(-1e6).max(1e6)).default(0);
const channel = typedNumber(z.number().int().min(0).max(255));
const name = z.string().min(1).max(200);
const colorName = z.string().trim().min(1).max(200);
const mass = typedNumber(
  z
    .number()
    .max(1e15)
    .refine((grams) => grams >= SMALLEST || (grams < 0 && grams > -2), {
      error: 'must be -1 for a fixed body, or the grams of a pushable one',
    }),
);
const host = z
  .string()
  .trim()
  .refine((text) => text === '' || text === 'localhost' || isIP(text) !== 0, {
    error: 'must be an IP address, or "" for every interface',
  });

const type = z.string();
const body = { height: length, mass, color: colorName };

/** The fields of each kind of element, in the order in which `check --json` prints them. */
export const ELEMENT_SCHEMAS = {
  color: z.object({ type, name: colorName, r: channel, g: channel, b: channel, a: channel.default(255) }),
  world: z.object({
    type,
    width: length,
    height: length,
    walls: coordinate.default(0),
    color: colorName,
    ground: path.default(''),
    host: host.default('127.0.0.1'),
    port: typedNumber(z.number().int().min(0).max(65535)).default(44444),
  }),
  box: z.object({ type, x: coordinate, y: coordinate, sizex: length, sizey: length, angle, ...body }),
  cylinder: z.object({ type, x: coordinate, y: coordinate, radius: length, angle, ...body }),
  /** Written with the type of its kind, such as "thymio2". */
  robot: z.object({ type, name, x: coordinate, y: coordinate, angle }),
  railway: z.object({
    type,
    level: path.trim().min(1),
    x: offset,
    y: offset,
    scale: length.default(10),
    period: typedNumber(z.number().min(0.01).max(3600)).default(1),
    cartLength: cartSide.optional(),
    cartWidth: cartSide.optional(),
    // Tall enough for the marXbot, whose scanner is the highest sensor of all.
    cartHeight: length.default(12),
    restart: z.boolean().default(false),
  }),
};

/** RobWorld's box until June 2021: `x`, `y` is its centre. */
export const LEGACY_BOX_SCHEMA = z.object({
  type,
  x: coordinate,
  y: coordinate,
  l1: length,
  l2: length,
  angle,
  ...body,
});

export type ElementType = keyof typeof ELEMENT_SCHEMAS;

export type ElementOf<Type extends ElementType> = Omit<z.output<(typeof ELEMENT_SCHEMAS)[Type]>, 'type'> & {
  type: Type;
} & (Type extends 'robot' ? { kind: string } : unknown);

/** Each word that may stand in a "type", with the element that it means. */
export function writtenTypes(): Map<string, ElementType> {
  const types = Object.keys(ELEMENT_SCHEMAS) as ElementType[];
  return new Map(
    types.flatMap((type) => (type === 'robot' ? robotTypes() : [type]).map((word) => [word, type])),
  );
}

/** One entry of a world file, checked and with its defaults filled in. */
export type Element = { [Type in ElementType]: ElementOf<Type> }[ElementType];
