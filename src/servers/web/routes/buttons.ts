import { z } from 'zod';
import { BUTTONS } from '../../../aseba/thymio/firmware.js';
import type { AsebaTarget } from '../../../programs/aseba/target.js';
import { typedChoice } from '../../../support/schema.js';
import type { ServerContext } from '../../context.js';
import type { Route } from '../router.js';
import { robotChange } from './route.js';

const INPUT = z.strictObject({ group: z.string().max(60).optional() });
const BUTTON = INPUT.extend({ button: typedChoice(BUTTONS), pressed: z.boolean().optional() });
/** RC5 has five bits for the device and seven for the key. */
const REMOTE = INPUT.extend({
  command: z.number().int().min(0).max(127),
  address: z.number().int().min(0).max(31).default(0),
});

/** What a hand, a voice or a remote control would do to a Thymio. Each reply says whether a program is there to notice. */
export function buttonRoutes({ session }: ServerContext): Route[] {
  const input = <Schema extends z.ZodType>(
    ending: string,
    schema: Schema,
    act: (target: AsebaTarget, body: z.output<Schema>) => void,
  ): Route =>
    robotChange('press', 'POST', ending, schema, (body, name) => {
      act(session.aseba.of(name), body);
      return { program: session.programs.of(name).state };
    });
  return [
    input('buttons', BUTTON, (target, { button, pressed }) => target.press(button, pressed)),
    input('tap', INPUT.optional(), (target) => target.tap()),
    input('clap', INPUT.optional(), (target) => target.clap()),
    input('remote', REMOTE, (target, { address, command }) => target.remoteControl(address, command)),
  ];
}
