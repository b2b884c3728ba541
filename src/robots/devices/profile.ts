import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError } from '../../support/errors.js';
import { MEGABYTE, packagePath, readText } from '../../support/files.js';
import { JsonDocument } from '../../support/json-document.js';
import { typedNumber } from '../../support/schema.js';
import { didYouMean, quote } from '../../support/text.js';

const between = (lowest: number, highest: number): z.ZodType<number> =>
  typedNumber(z.number().min(lowest).max(highest));
const usbId = z.string().regex(/^[\da-f]{4}$/, { error: 'must be four hexadecimal digits in lower case' });
const uuid = z
  .string()
  .regex(/^([\da-f]{4}|[\da-f]{32})$/, { error: 'must be a UUID in lower case and without dashes' });

const PROFILE_SCHEMA = z.object({
  description: z.string().max(500),
  robot: z.enum(['thymio2', 'epuck']),
  protocol: z.enum(['aseba', 'asercom', 'epuck2-ble', 'epuck2-wifi']),
  wheelScale: between(0.001, 1).describe('cm/s for one unit of the firmware’s speed'),
  trim: between(-0.2, 0.2).describe('The right wheel is faster by this fraction, and the left one slower'),
  axle: between(1, 50).describe('Centimetres between the wheels'),
  topSpeed: between(1, 2000).describe('The largest speed that is sent, in the firmware’s units'),
  motorLag: between(0, 1).describe('The motors’ time constant in seconds'),
  pollRate: between(2, 100).describe('Readings a second'),
  deadManTimeout: between(0.2, 5).optional().describe('Seconds without a heartbeat until a Thymio stops'),
  edgeBelow: between(0, 1023).optional().describe('A real ground reading below this is a table’s edge'),
  usb: z.array(z.strictObject({ vendor: usbId, product: usbId })).optional(),
  ble: z.strictObject({ service: uuid, write: uuid, notify: uuid }).optional(),
});

/** A file gives every field, or extends a shipped profile and gives those that differ. */
export const PROFILE_FILE_SCHEMA = PROFILE_SCHEMA.partial().extend({
  $schema: z.string().optional(),
  version: typedNumber(z.literal(1)),
  extends: z.string().optional().describe('The name of a shipped profile'),
});

/** What is particular to one kind of robot and link, or to one robot. */
export type Profile = z.output<typeof PROFILE_SCHEMA> & {
  readonly name: string;
  /** The shipped profile that it is, or that it extends. */
  readonly family: string | undefined;
};

export function shippedProfileNames(): string[] {
  return readdirSync(packagePath('devices')).map((file) => basename(file, '.json'));
}

/** Loads the shipped profile of this name, or else the file at this path. */
export function loadProfile(nameOrPath: string): Profile {
  const names = shippedProfileNames();
  const isShipped = names.includes(nameOrPath);
  const path = isShipped ? join(packagePath('devices'), `${nameOrPath}.json`) : nameOrPath;
  if (!existsSync(path))
    throw new InputError(`${unknownProfile(nameOrPath, names)} Nor is there such a file.`);

  const document = new JsonDocument(path, readText(path, MEGABYTE));
  const file = document.read(document.root, PROFILE_FILE_SCHEMA, 'profile', 'fault');
  const family = file?.extends;
  if (family !== undefined && !names.includes(family)) {
    document.fault(document.locate(document.root, ['extends']), unknownProfile(family, names));
  }
  document.throwIfFaulty();

  const fields =
    family === undefined
      ? document.read(document.root, PROFILE_FILE_SCHEMA.extend(PROFILE_SCHEMA.shape), 'profile', 'fault')
      : { ...loadProfile(family), ...file };
  document.throwIfFaulty();
  return { ...PROFILE_SCHEMA.parse(fields), name: nameOrPath, family: isShipped ? nameOrPath : family };
}

function unknownProfile(name: string, names: string[]): string {
  return `There is no profile ${quote(name)} among ${names.join(', ')}.${didYouMean(name, names)}`;
}

/** Whether a file with these figures could be loaded. */
export function isPlausible(profile: Profile): boolean {
  return PROFILE_SCHEMA.safeParse(profile).success;
}

/** What a file must hold to give this profile: the calibrated figures, and whatever else its family lacks. */
export function profileFile({ family, ...profile }: Profile): object {
  const inherited: Record<string, unknown> = family === undefined ? {} : loadProfile(family);
  const fields = Object.entries(PROFILE_SCHEMA.parse(profile)).filter(
    ([name, value]) =>
      ['wheelScale', 'trim', 'axle'].includes(name) || !isDeepStrictEqual(value, inherited[name]),
  );
  return { version: 1, extends: family, ...Object.fromEntries(fields) };
}
