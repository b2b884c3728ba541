import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import type { Action } from '../../../session/policy.js';
import { Refusal } from '../../../support/errors.js';
import { parseRequest } from '../../../support/schema.js';
import { quote } from '../../../support/text.js';
import { json, readJsonBody } from '../replies.js';
import type { Authorize, Route } from '../router.js';

/** For a change that takes no fields. It refuses any, so that none is ignored. */
export const NO_FIELDS = z.strictObject({}).optional();

export function get(path: RegExp, handle: Route['handle']): Route {
  return { method: 'GET', path, handle };
}

export function needs(action: Action, route: Route): Route {
  return { ...route, action };
}

/** A change. It answers with what `act` gives, or else with an empty object. */
export function change<Schema extends z.ZodType>(
  method: 'POST' | 'PUT',
  path: RegExp,
  schema: Schema,
  act: (body: z.output<Schema>, parameter: string, request: IncomingMessage, authorize: Authorize) => unknown,
  mostBytes?: number,
): Route {
  return {
    method,
    path,
    async handle(parameter, request, authorize) {
      const body = await readJsonBody(request, {
        mayBeEmpty: schema.safeParse(undefined).success,
        mostBytes,
      });
      refuseIgnoredQuery(request, schema, {
        robot: parameter,
        name: parameter,
        ...(body as object | undefined),
      });
      // Many clients write a body of None or null as "null".
      const fields = parseRequest(schema, body ?? undefined);
      // The body took time to come, and may name the sender’s group.
      authorize((fields as { group?: string | null } | undefined)?.group);
      return json((await act(fields, parameter, request, authorize)) ?? {});
    },
  };
}

/** A change at /api/robots/NAME/`ending`. */
export function robotChange<Schema extends z.ZodType>(
  action: Action,
  method: 'POST' | 'PUT',
  ending: string,
  schema: Schema,
  act: Parameters<typeof change<Schema>>[3],
): Route {
  return needs(action, change(method, new RegExp(`^/api/robots/([^/]+)/${ending}$`), schema, act));
}

/**
 * As in `/api/reset?seed=5`, which would reset without the seed, or `/api/place?robot=A`, which would place every
 * robot. A query may repeat what is `given` elsewhere, and clients add counters of their own to get past caches.
 */
function refuseIgnoredQuery(
  { url = '' }: IncomingMessage,
  schema: z.ZodType,
  given: Record<string, unknown>,
): void {
  const [, query] = url.split('?');
  const fields = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  if (!query) return;
  const meant = ['robot', 'name', ...(fields instanceof z.ZodObject ? Object.keys(fields.shape) : [])];
  if (!meant.some((name) => new URLSearchParams(query).has(name) && (given[name] ?? '') === '')) return;
  const cure = 'Send fields as JSON in the body, and put a robot’s name in the path.';
  throw new Refusal(`The address ends in ${quote(`?${query}`)}. ${cure}`);
}
