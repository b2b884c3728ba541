import { z } from 'zod';
import { toRadians } from '../geometry/pose.js';
import { InputError, messageOf } from '../support/errors.js';
import { MEGABYTE, readText } from '../support/files.js';
import { JsonDocument } from '../support/json-document.js';
import { typedNumber } from '../support/schema.js';
import { didYouMean, quote } from '../support/text.js';
import type { World } from '../world/world.js';
import { HIGHEST_PRINTED_ID } from './codes.js';
import {
  type CarriedMarker,
  checkPlan,
  defaultPlan,
  type MarkerPlan,
  TABLE_MARKER_SIZE,
  type TableMarker,
} from './plan.js';

const between = (least: number, most: number): z.ZodType<number> =>
  typedNumber(z.number().min(least).max(most));
const id = typedNumber(z.number().int().min(0).max(HIGHEST_PRINTED_ID));
const size = between(1, 100).describe('The side of the black square, in cm');
const height = between(0, 100).describe('Centimetres above the table');
const place = between(-1000, 100_000).describe('Of the centre, in the arena’s centimetres');
const mounting = {
  size: size.optional(),
  height: height.optional(),
  forward: between(-100, 100).default(0).describe('Centimetres ahead of the axle, or of the body’s centre'),
  left: between(-100, 100).default(0).describe('Centimetres to the left of it'),
  angle: between(-360, 360).default(0).describe('Degrees anticlockwise from forwards to the marker’s top'),
};

export const MARKERS_FILE_SCHEMA = z.object({
  $schema: z.string().optional(),
  version: typedNumber(z.literal(1)).default(1),
  table: z
    .array(
      z.strictObject({
        id,
        x: place,
        y: place,
        size: size.default(TABLE_MARKER_SIZE),
        height: height.default(0),
      }),
    )
    .min(4)
    .max(16)
    .optional()
    .describe('In place of the four in the corners'),
  robots: z
    .array(z.strictObject({ name: z.string(), id: id.optional(), ...mounting }))
    .default([])
    .describe('Changes to the markers of the robots with these names'),
  bodies: z
    .array(z.strictObject({ id, ...mounting }))
    .default([])
    .describe('Changes to the markers that the world’s boxes and cylinders have'),
});

type MarkersFile = z.output<typeof MARKERS_FILE_SCHEMA>;
type Change = MarkersFile['robots' | 'bodies'][number];

/** The usual plan for a world, with the changes of a `--markers` file. */
export function loadPlan(world: World, path: string | undefined): MarkerPlan {
  return path === undefined
    ? checkPlan(defaultPlan(world))
    : parsePlan(world, readText(path, MEGABYTE), path);
}

export function parsePlan(world: World, text: string, path: string): MarkerPlan {
  const document = new JsonDocument(path, text);
  const file = document.read(document.root, MARKERS_FILE_SCHEMA, 'markers', 'fault');
  if (!file) throw document.faultList();

  const usual = defaultPlan(world);
  const changes = new Map<CarriedMarker, Change>();
  for (const list of ['robots', 'bodies'] as const) {
    const candidates = usual.carried.filter(({ role }) => role === (list === 'robots' ? 'robot' : 'body'));
    file[list].forEach((change, index) => {
      const node = document.locate(document.root, [list, index]);
      const marker = candidates.find(({ id, name }) =>
        'name' in change ? name === change.name : id === change.id,
      );
      if (!marker) document.fault(node, `markers: ${explainUnknown(change, candidates)}`);
      else if (changes.has(marker))
        document.fault(node, `markers: ${quote(marker.name)} is given twice. Remove one.`);
      else changes.set(marker, change);
    });
  }
  document.throwIfFaulty();

  const table = file.table?.map(({ x, y, ...printed }): TableMarker => ({
    role: 'table',
    name: `at ${x}, ${y}`,
    centre: { x, y },
    ...printed,
  }));
  const carried = usual.carried.map((marker) => applyChange(marker, changes.get(marker)));
  try {
    return checkPlan({ ...usual, table: table ?? usual.table, carried });
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}`);
  }
}

function explainUnknown(change: Change, candidates: readonly CarriedMarker[]): string {
  if (!('name' in change))
    return `no box or cylinder of the world has "marker": ${change.id}. Add that to one.`;
  const names = candidates.map(({ name }) => name);
  return `the world has no robot ${quote(change.name)} that can carry a marker.${didYouMean(change.name, names)}`;
}

function applyChange(marker: CarriedMarker, change: Change | undefined): CarriedMarker {
  if (!change) return marker;
  const { id = marker.id, size = marker.size, height = marker.height, forward, left, angle } = change;
  return { ...marker, id, size, height, offset: { x: forward, y: left, angle: toRadians(angle) } };
}
