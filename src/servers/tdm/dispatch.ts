import { CompileError } from '../../aseba/compiler/compile.js';
import { authorize, objectionTo } from '../../session/policy.js';
import { Failure, Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { ServerContext } from '../context.js';
import type { Connection } from './connection.js';
import { BadValue } from './group.js';
import type { TdmNode } from './node.js';
import { carryOut, compileFailure, describe } from './requests.js';
import type { Roster } from './roster.js';
import { COMMANDS, ErrorCode, type Message } from './wire/messages.js';

type Request = Extract<Message, { request: number }>;

const NEVER_DONE = {
  shutDown: 'The device manager is a part of robobridge, and ends only with it.',
  rename: 'A robot has the name that the world file gives it. Change it there.',
  upgradeFirmware:
    'robobridge does not update firmware. Connect the robot to Thymio Suite directly for that.',
  pairDongle: 'robobridge does not pair dongles. Connect the dongle to Thymio Suite directly for that.',
  compileAndSave:
    'robobridge does not export bytecode, which would not fit a robot on its own. Save the source.',
} as const;

/** No such robot, or the client has not locked it. The protocol has one code for both. */
class NotYours extends Refusal {}

/** Gives every request one answer. */
export class Dispatcher {
  constructor(
    private readonly roster: Roster,
    private readonly context: ServerContext,
  ) {}

  serve(message: Message, client: Connection): void {
    if (message.type === 'listNodes') return this.roster.sendAll(client);
    if (!('request' in message)) return;
    const id = 'node' in message ? message.node || (message.type === 'scratchpad' && message.group) : '';
    const node = this.roster.find(id || '');
    try {
      client.send(this.#answer(message, node, client) ?? { type: 'done', request: message.request });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return this.#refuse(message, error, node, client);
    }
    // What follows from a request comes after its answer.
    if (message.type === 'watch')
      node?.watchers.watch(client, message.node === node.id ? 'node' : 'group', message.flags);
    if (message.type === 'lock' || message.type === 'unlock') this.roster.refresh();
    if (message.type === 'command' || message.type === 'compile') node?.watchers.pollState();
  }

  #answer(request: Request, node: TdmNode | undefined, client: Connection): Message | undefined {
    switch (request.type) {
      case 'shutDown':
      case 'rename':
      case 'upgradeFirmware':
      case 'pairDongle':
      case 'compileAndSave':
        throw new Refusal(NEVER_DONE[request.type]);
      case 'done':
      case 'error':
      case 'description':
      case 'compileFailure':
      case 'compileSuccess':
      case 'breakpoints':
        throw new Refusal('This message is an answer, and no request.');
      default:
    }
    if (!node) throw new NotYours('There is no such robot, or it is offline.');
    if (request.type === 'describe') return describe(node, request.request);
    if (request.type === 'watch') return undefined;
    const target = { arena: this.context.bridge, robot: node.target.robot.name };
    authorize(client.principal, 'drive', target);
    if (request.type === 'lock') return void node.lock(client);
    if (node.holder !== client) {
      const isStop = request.type === 'command' && COMMANDS[request.command] === 'stop';
      if (isStop && !objectionTo(client.principal, 'stop', target)) return void node.target.stop();
      throw new NotYours(`${quote(node.name)} is not locked by this client. Lock it first.`);
    }
    if (request.type === 'unlock') return void node.unlock();
    node.target.hearFrom(client);
    return carryOut(request, node, client);
  }

  #refuse({ type, request }: Request, error: Failure, node: TdmNode | undefined, client: Connection): void {
    if (!(error instanceof CompileError))
      this.context.log.info(`Refused a Thymio Suite client at ${client.address}: ${error.message}`);
    // Editors show a compile failure's text, where an error is a bare number.
    if (type === 'compile' && !(error instanceof NotYours))
      return client.send(compileFailure(request, error));
    if (type === 'setBreakpoints')
      client.send({ type: 'breakpoints', request, error: codeOf(error), breakpoints: [] });
    else client.send({ type: 'error', request, error: codeOf(error) });
    node?.explain(client, error.message);
  }
}

function codeOf(error: Failure): number {
  if (error instanceof NotYours) return ErrorCode.unknownOrNotLocked;
  if (error instanceof BadValue) return ErrorCode.badValue;
  return error instanceof Refusal && error.code === 'busy' ? ErrorCode.busy : ErrorCode.other;
}
