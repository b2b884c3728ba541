import type { IncomingMessage } from 'node:http';
import { networkInterfaces } from 'node:os';
import { z } from 'zod';
import type { Program } from '../../../programs/program.js';
import { freeRobotsOf } from '../../../session/policy.js';
import { Refusal } from '../../../support/errors.js';
import { isLoopback } from '../../access.js';
import type { Classroom } from '../../classroom.js';
import type { ServerContext } from '../../context.js';
import { controlsOf, type WebOptions } from '../options.js';
import type { ClassView, Identity } from '../protocol.js';
import { json } from '../replies.js';
import type { Route } from '../router.js';
import { change, get, needs, NO_FIELDS } from './route.js';

const NAME = z
  .string()
  .normalize()
  .trim()
  .max(40)
  .regex(/[\p{L}\p{N}]/u, 'must have a letter or a digit')
  .regex(/^[^\p{Cc}\p{Cs}\p{Bidi_Control}]*$/u, 'must be one line of plain text');
const JOIN = z.strictObject({ name: NAME, code: z.union([z.string(), z.int().transform(String)]) });
const CODE = z.strictObject({
  code: z
    .string()
    .trim()
    .regex(/^[!-~]{4,40}$/, 'must be 4 to 40 letters or digits, without spaces or accents'),
});

/** How pupils join and leave, and how the teacher sees to that. */
export function classroomRoutes(options: WebOptions): Route[] {
  const { access, log } = options;

  function classroom(): Classroom {
    if (access.classroom) return access.classroom;
    throw new Refusal('This arena has no class. Start it with --class-code.', 'not-found');
  }

  function remove(name: string): void {
    const removed = classroom().remove(name);
    freeRobotsOf(removed, controlsOf(options));
    log.info(`${removed} has left the class.`);
  }

  function view(request: IncomingMessage): ClassView {
    const { code, pupils } = classroom();
    const host = hostForPupils(options, request);
    const link = `http://${host ?? request.headers.host}/#code=${encodeURIComponent(code)}`;
    return { code, link, reachable: host !== undefined, pupils };
  }

  const join = change('POST', /^\/api\/join$/, JOIN, ({ name, code }, _, __, authorize) => {
    const { address } = authorize();
    const token = classroom().join(name, code, address);
    log.info(`${name} has joined the class from ${address}.`);
    return { token };
  });
  const leave = change('POST', /^\/api\/leave$/, NO_FIELDS, (...[, , , authorize]) =>
    remove(authorize().name ?? ''),
  );
  return [
    get(/^\/api\/me$/, (_, __, authorize) => {
      const { role, name = null } = authorize();
      return json({ role, name, hasClass: access.classroom !== undefined } satisfies Identity);
    }),
    needs('join', join),
    needs('leave', leave),
    needs(
      'manage',
      get(/^\/api\/class$/, (_, request) => json(view(request))),
    ),
    change('PUT', /^\/api\/class\/code$/, CODE, ({ code }) => classroom().changeCode(code)),
    change('POST', /^\/api\/class\/pupils\/([^/]+)\/remove$/, NO_FIELDS, (_, name) => remove(name)),
  ];
}

/** The teacher's page is often on localhost, which means another machine to a pupil. */
function hostForPupils({ host }: WebOptions, { headers, socket }: IncomingMessage): string | undefined {
  if (!isLoopback(headers.host?.replace(/^\[|\]?(:\d+)?$/g, ''))) return headers.host;
  const outward = Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.family === 'IPv4' && !each.internal);
  return outward && !isLoopback(host) ? `${outward.address}:${socket.localPort}` : undefined;
}

/** After an emergency stop, a class need not start its programs one by one. A real robot's never starts unasked. */
export function restartRoutes({ session: { programs } }: ServerContext): Route[] {
  const interrupted = (): Program[] =>
    programs.all.filter(
      ({ ending, robot }) => ending?.reason === 'emergency stop' && !robot.physical && !robot.controller,
    );
  const list = (found: Program[]): object => ({ robots: found.map(({ robot }) => robot.name) });
  return [
    get(/^\/api\/programs\/interrupted$/, () => json(list(interrupted()))),
    change('POST', /^\/api\/programs\/restart$/, NO_FIELDS, () => {
      const found = interrupted();
      if (found.length === 0)
        return { ignored: 'The emergency stop has ended no program on a virtual robot.' };
      for (const program of found) {
        // It stays the program of whoever started it, unless the robot has gone to someone else.
        const { reservation } = program.robot;
        program.run(reservation.objectionTo(program.client) ? reservation.lock?.client : program.client);
      }
      return list(found);
    }),
  ];
}
