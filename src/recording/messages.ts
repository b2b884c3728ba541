import { z } from 'zod';
import { robotTypes } from '../robots/registry.js';
import { angle, index, linkState, number, pos, rgba, time, wheels } from './fields.js';

// The messages of a recording, beside those of the state. These schemas go into the file, and check what is read from it.

export const worldMessage = z.object({
  time,
  width: number.positive(),
  height: number.positive(),
  color: rgba,
  ground: z.string().optional().describe('The name of the attachment with the ground image'),
  bodies: z.array(
    z.object({
      index,
      type: z.enum(['box', 'cylinder']),
      pos,
      angle,
      size: z.tuple([number, number]).describe('Along its own x and y, cm'),
      height: number,
      mass: number.optional().describe('Grams. A fixed body has none'),
      color: rgba,
    }),
  ),
  robots: z.array(z.object({ name: z.string(), type: z.enum(robotTypes()), pos, angle })),
  railways: z.array(z.looseObject({ layout: z.looseObject({ index }) })).optional(),
});

export const commandMessage = z.object({
  time,
  robot: z.string(),
  speed: wheels,
  replaced: number.optional().describe('How many commands just before this one were left out'),
});

export const eventMessage = z.object({
  time,
  kind: z.enum(['link', 'safety', 'resume', 'reset']),
  robot: z.string().optional(),
  state: linkState.optional(),
  detail: z.string().optional(),
  reason: z.string().optional(),
});

export const markMessage = z.object({ time, label: z.string() });

export const profileMessage = z.object({ time, robot: z.string(), profile: z.looseObject({}) });
