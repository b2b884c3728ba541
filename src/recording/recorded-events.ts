import { z } from 'zod';
import { HOMING_PHASES, MATCH_PHASES } from '../bridge/match-state.js';
import type { Happening } from '../bridge/source.js';
import { index, linkState, time } from './fields.js';
import { railwayVerdict } from './state-messages.js';

const [robot, reason, detail] = [z.string(), z.string(), z.string()];

/** The events that this release can list. A file may hold further kinds. */
export const knownEvent: z.ZodType<Happening> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('link'), time, robot, state: linkState, detail }),
  z.object({
    kind: z.literal('safety'),
    time,
    robot: robot.nullable().default(null),
    reason,
    mayBeMoving: z.boolean().optional(),
    by: z.string().optional(),
  }),
  z.object({ kind: z.literal('refusal'), time, robot, reason }),
  z.object({ kind: z.enum(['resume', 'reset']), time }),
  z.object({ kind: z.literal('match'), time, phase: z.enum(MATCH_PHASES), detail }),
  z.object({ kind: z.literal('homing'), time, robot, phase: z.enum(HOMING_PHASES), detail }),
  z.object({ kind: z.literal('camera'), time, state: linkState, detail }),
  railwayVerdict.extend({ kind: z.literal('railway'), time, index }),
]);
