import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import type { Client, Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { reportSensors } from '../../bridge/sensor-report.js';
import { authorize } from '../../session/policy.js';
import { messageOf, Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { ServerContext } from '../context.js';
import { HTTP_STATUS } from '../listen.js';
import { errorReply, toAsciiJson } from './replies.js';
import { parseCommand } from './requests.js';

const HEADERS = {
  'Access-Control-Allow-Origin': '*',
  'Access-Control-Allow-Headers': 'X-Requested-With, X-Application',
  'Access-Control-Allow-Private-Network': 'true',
  'Content-Type': 'text/plain; charset=iso-8859-1',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
  Connection: 'close',
};
const USAGE = 'Ask for /NAME?{"cmd":"getSensors"}.';

/** The whole response to what is no HTTP request, which Node would answer with an empty body. */
export function refuseMalformed(socket: Socket): void {
  if (!socket.writable || socket.bytesWritten > 0) return void socket.destroySoon();
  const found = 'This is no valid HTTP request, or a very long one.';
  const cure = 'Percent-encode spaces and accented letters, and end lines with CR LF.';
  const body = toAsciiJson([errorReply(`${found} ${USAGE} ${cure}`)]);
  const headers = Object.entries({ ...HEADERS, 'Content-Length': body.length }).map((pair) =>
    pair.join(': '),
  );
  socket.end(['HTTP/1.1 400 Bad Request', ...headers, '', body].join('\r\n'));
}

/** RobWorld's `GET /NAME?JSON`, which Snap! uses: one command a request, and a speed outlives it. */
export class HttpForm {
  /** All HTTP requests for a robot count as one controller. */
  readonly #leases = new WeakMap<BridgeRobot, Lease>();

  constructor(private readonly context: ServerContext) {}

  serve(request: IncomingMessage, response: ServerResponse): void {
    const reply = (status: number, items: unknown[]): void => {
      const body = toAsciiJson(items);
      response.writeHead(status, { ...HEADERS, 'Content-Length': body.length }).end(body);
    };
    try {
      reply(200, request.method === 'OPTIONS' ? [] : this.#answer(request));
    } catch (error) {
      if (!(error instanceof Refusal)) this.context.log.error(`An HTTP request failed: ${messageOf(error)}`);
      // RobWorld's clients know 400 for an unknown or busy robot.
      const status = error instanceof Refusal ? HTTP_STATUS[error.code] : 500;
      reply([404, 409].includes(status) ? 400 : status, [errorReply(messageOf(error))]);
    }
  }

  #answer({ method, url = '', headers, socket }: IncomingMessage): unknown[] {
    const { bridge, access } = this.context;
    if (method !== 'GET')
      throw new Refusal(`The method is ${method}, but only GET works here. ${USAGE}`, 'wrong-method');
    const [, name, query] = /^\/([^?]*)\?(.*)$/s.exec(url)?.map((part) => unescape(part)) ?? [];
    if (name === undefined || query === undefined)
      throw new Refusal(`${quote(url)} holds no command. ${USAGE}`);

    bridge.loop.wake();
    const robot = bridge.robot(name);
    const target = { arena: bridge, robot: name };
    const originFault = access.originFault(headers, 'robworld');
    const client = { ...access.identifyTool('HTTP', socket), label: 'HTTP client', originFault };
    authorize(client, 'watch', target);
    robot.checkFree(client);
    const connected = { type: robot.model.type };
    if (query === '') return [connected];

    // Form encoding writes a space as +. In JSON a + stands only in an exponent.
    const command = parseCommand(query.replace(/(?<!\d[eE])\+/g, ' '));
    if (command.kind === 'change') {
      authorize(client, 'drive', target);
      command.apply(this.#leaseOf(robot, client));
      return [connected, {}];
    }
    if (!client.virtualOnly) this.#leases.get(robot)?.renew();
    return [connected, command.kind === 'getSensors' ? reportSensors(robot) : robot.camera()];
  }

  #leaseOf(robot: BridgeRobot, client: Client): Lease {
    let lease = this.#leases.get(robot);
    if (!lease?.held) {
      lease = robot.take({ kind: 'requests', label: client.label, client });
      this.#leases.set(robot, lease);
    }
    return lease;
  }
}
