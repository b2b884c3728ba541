import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import type { FileProgram } from '../../../aseba/compiler/program-file.js';
import { type Description, firstFreeAddress } from '../../../aseba/description.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../../../aseba/thymio/firmware.js';
import type { Client } from '../../../bridge/control.js';
import type { AsebaTarget } from '../../../programs/aseba/target.js';
import { Thread } from '../../../background/thread.js';
import { Refusal } from '../../../support/errors.js';
import { MEGABYTE } from '../../../support/files.js';
import { quote } from '../../../support/text.js';
import { plainAddress } from '../../access.js';
import type { ServerContext } from '../../context.js';
import { json } from '../replies.js';
import type { Route } from '../router.js';
import { change, get } from './route.js';

/** A program's file, as a JSON string. */
const LARGEST_BODY = 2 * MEGABYTE;

const group = z.string().nullish();
const FILE = z.strictObject({ text: z.string(), node: z.string().optional() });
const ON_BEHALF = z.strictObject({ group }).optional();

/** Compiles, loads, stops and shows Aseba programs. The reply to a start has an `ending` if the program ended at once. */
export function programRoutes({ session: { programs }, access }: ServerContext): Route[] {
  /** What a loader has called its program, so as to know it again. */
  const tags = new WeakMap<object, string | undefined>();

  const thread = new Thread();

  function compile(
    { text, node }: z.output<typeof FILE>,
    description: Description,
    target?: AsebaTarget,
  ): Promise<FileProgram> {
    // A machine's description comes with its natives' code, which no thread can be sent.
    const plain = JSON.parse(JSON.stringify(description)) as Description;
    return thread.run('compile', text, plain, {
      node,
      robot: target && { name: target.robot.name, nodeId: target.nodeId },
    });
  }

  function clientOf(target: AsebaTarget, request: IncomingMessage, groupName?: string | null): Client {
    const address = plainAddress(request.socket.remoteAddress);
    if (target.robot.physical) access.checkMayMove(address, target.robot.name);
    return { label: `web client ${address}`, address, group: groupName ?? undefined };
  }

  return [
    change(
      'POST',
      /^\/api\/compile$/,
      FILE.extend({ robot: z.string().optional() }),
      async ({ robot, ...body }) => {
        const target = robot === undefined ? undefined : programs.of(robot);
        const description = target?.description ?? thymioMachine(NEWEST_FIRMWARE);
        return sizesOf(await compile(body, description, target), description);
      },
      LARGEST_BODY,
    ),
    change(
      'POST',
      /^\/api\/robots\/([^/]+)\/program$/,
      FILE.extend({ group, tag: z.string().max(100).optional() }),
      async (body, name, request) => {
        const target = programs.of(name);
        const client = clientOf(target, request, body.group);
        const { description } = target;
        const program = await compile(body, description, target);
        // A device may have come meanwhile, which moves the variables and needs `--allow`.
        if (programs.of(name) !== target || target.description !== description)
          throw new Refusal(`${quote(name)} has changed meanwhile. Send the program again.`, 'conflict');
        tags.set(program, body.tag);
        target.load(program, client);
        target.run(client);
        return { ...sizesOf(program, target.description), ending: target.ending };
      },
      LARGEST_BODY,
    ),
    change('POST', /^\/api\/robots\/([^/]+)\/program\/run$/, ON_BEHALF, (body, name, request) => {
      const target = programs.of(name);
      target.run(clientOf(target, request, body?.group));
      return { ending: target.ending };
    }),
    // Like a release, a stop needs only the token.
    change('POST', /^\/api\/robots\/([^/]+)\/program\/stop$/, ON_BEHALF, (_, name) =>
      programs.of(name).stop(),
    ),
    get(/^\/api\/robots\/([^/]+)\/variables$/, (name) => {
      const target = programs.of(name);
      return json({
        variables: Object.fromEntries(target.variables()),
        own: [...(target.program?.variables.keys() ?? [])],
        state: target.state,
        ending: target.ending ?? null,
        tag: (target.program && tags.get(target.program)) ?? null,
      });
    }),
  ];
}

function sizesOf({ bytecode, variableWords }: FileProgram, description: Description): object {
  const taken = firstFreeAddress(description);
  return {
    words: bytecode.length,
    wordsAvailable: description.bytecodeSize,
    variableWords: variableWords - taken,
    variableWordsAvailable: description.variablesSize - taken,
  };
}
