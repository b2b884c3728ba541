import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { BUTTONS } from '../../../aseba/thymio/firmware.js';
import type { AsebaTarget } from '../../../programs/aseba/target.js';
import { typedChoice } from '../../../support/schema.js';
import { plainAddress } from '../../access.js';
import type { ServerContext } from '../../context.js';
import type { Route } from '../router.js';
import { change } from './route.js';

const INPUT = z.strictObject({ group: z.string().max(60).optional() });
const BUTTON = INPUT.extend({ button: typedChoice(BUTTONS), pressed: z.boolean().optional() });
/** RC5 has five bits for the device and seven for the key. */
const REMOTE = INPUT.extend({
  command: z.number().int().min(0).max(127),
  address: z.number().int().min(0).max(31).default(0),
});

/** What a hand, a voice or a remote control would do to a Thymio. Each reply says whether a program is there to notice. */
export function buttonRoutes(context: ServerContext): Route[] {
  const input = <Schema extends z.ZodType<z.output<typeof INPUT> | undefined>>(
    path: RegExp,
    schema: Schema,
    act: (target: AsebaTarget, body: z.output<Schema>) => void,
  ): Route =>
    change('POST', path, schema, (body, name, request) => {
      const target = context.session.aseba.of(name);
      checkMayTouch(context, target, request, body?.group);
      act(target, body);
      return { program: context.session.programs.of(name).state };
    });
  return [
    input(/^\/api\/robots\/([^/]+)\/buttons$/, BUTTON, (target, { button, pressed }) =>
      target.press(button, pressed),
    ),
    input(/^\/api\/robots\/([^/]+)\/tap$/, INPUT.optional(), (target) => target.tap()),
    input(/^\/api\/robots\/([^/]+)\/clap$/, INPUT.optional(), (target) => target.clap()),
    input(/^\/api\/robots\/([^/]+)\/remote$/, REMOTE, (target, { address, command }) =>
      target.remoteControl(address, command),
    ),
  ];
}

/** A lock does not count, since pupils press the viewer's buttons while their editor has the robot locked. */
function checkMayTouch(
  { access }: ServerContext,
  { robot }: AsebaTarget,
  { socket }: IncomingMessage,
  group: string | undefined,
): void {
  const address = plainAddress(socket.remoteAddress);
  if (robot.physical) access.checkMayMove(address, robot.name);
  const objection = robot.reservation.objectionOfGroupTo({ label: address, address, group });
  if (objection) throw objection;
}
