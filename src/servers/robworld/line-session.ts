import type { Socket } from 'node:net';
import { reportSensors } from '../../bridge/sensor-report.js';
import type { CameraImage } from '../../bridge/state.js';
import { objectionTo } from '../../session/policy.js';
import { messageOf, Refusal } from '../../support/errors.js';
import { MEGABYTE } from '../../support/files.js';
import { plainAddress } from '../access.js';
import type { ServerContext } from '../context.js';
import { ConnectedRobot } from './connected-robot.js';
import { LineConnection, type LineHandler } from './line-connection.js';
import { toAsciiJson } from './replies.js';
import { parseCommand, parseConnect } from './requests.js';
import { SteppingClient } from './stepping-client.js';

/** A client that reconnects at once can be heard before the end of its old connection is. */
const TRIES_WHILE_BUSY = 10;
/** In bytes. RobWorld's own limit is 1,023, but a list may name thousands of robots. */
const LONGEST_LINE = { single: 8192, list: MEGABYTE };
const BEGINS_LIST = /^\s*\{.*"connect"\s*:\s*\[/;

/** One client of the line protocol. It connects to one robot, or to a list of them with which it then steps. */
export class LineSession implements LineHandler {
  readonly #connection: LineConnection;
  readonly #address: string;
  #robots: ConnectedRobot[] = [];
  #stepping: SteppingClient | undefined;
  #triesWhileBusy = 0;

  constructor(
    private readonly socket: Socket,
    private readonly context: ServerContext,
    private readonly onConnected: () => void,
  ) {
    this.#address = plainAddress(socket.remoteAddress);
    this.#connection = new LineConnection(socket, context.clock, this);
  }

  end(refusal: Refusal): void {
    this.#connection.end(refusal);
  }

  longestLine(start: Buffer): number {
    const isList =
      this.#stepping ?? (this.#robots.length === 0 && BEGINS_LIST.test(start.toString('latin1', 0, 200)));
    return isList ? LONGEST_LINE.list : LONGEST_LINE.single;
  }

  answer(line: string): string | Buffer | Promise<string> | undefined {
    this.context.bridge.loop.wake();
    if (this.#stepping) return this.#stepping.answer(line);
    const [connected] = this.#robots;
    if (!connected) return this.#connect(line);
    const robot = this.context.bridge.robot(connected.robot.name);
    const command = parseCommand(line);
    if (command.kind === 'change') {
      command.apply(connected.lease);
      return '{}\n';
    }
    connected.renew();
    return command.kind === 'getSensors'
      ? `${toAsciiJson(reportSensors(robot))}\n`
      : encodeImage(robot.camera());
  }

  /** A backlog that cannot be for a real robot must not keep everyone else's from moving. */
  backlog(): void {
    const [connected] = this.#robots;
    if (this.#stepping) this.#stepping.noteBacklog();
    else if (!connected || connected.drivesRealRobot) this.context.bridge.stalls.noteBacklog();
  }

  halfClosed(): void {
    this.#stepping?.halfClosed();
  }

  ended(error: unknown): void {
    for (const connected of this.#robots) connected.release();
    this.#stepping?.leave();
    const { log } = this.context;
    if (error instanceof Refusal) log.info(`Dropped a RobWorld client at ${this.#address}: ${error.message}`);
    else if (error !== undefined) log.error(`A request from ${this.#address} failed: ${messageOf(error)}`);
    else log.debug(`A RobWorld client at ${this.#address} left.`);
  }

  #connect(line: string): string | undefined {
    const { bridge, access, log } = this.context;
    const { connect, observe, group } = parseConnect(line);
    const client = access.identifyTool('RobWorld', this.socket, group);
    const robots = [connect].flat().map((name) => new ConnectedRobot(bridge.robot(name), client, bridge));
    // Whoever may not move a physical robot can still read it, but must not keep it from those who may.
    const driven = robots.filter(
      ({ robot }) =>
        !observe && objectionTo(client, 'drive', { arena: bridge, robot: robot.name })?.code !== 'forbidden',
    );
    if (driven.some(({ robot }) => !robot.isFree) && this.#triesWhileBusy++ < TRIES_WHILE_BUSY)
      return undefined;
    // All or none, so that a refused list has stopped nobody's robot.
    for (const { robot } of driven) robot.checkFree(client);
    this.#robots = robots;
    for (const robot of driven) robot.take((refusal) => this.end(refusal));
    this.onConnected();
    log.debug(`${client.label} ${driven.length > 0 ? 'holds' : 'observes'} ${String(connect)}.`);
    if (typeof connect === 'string') return `${toAsciiJson({ type: robots[0]?.robot.model.type })}\n`;
    this.#stepping = new SteppingClient(this.context, client, this.#robots, this.#connection);
    return this.#stepping.greeting();
  }
}

function encodeImage(pixels: CameraImage): Buffer {
  const bytes = Buffer.from([0, 0, 0, 0, ...pixels.flat()]);
  bytes.writeUInt32BE(bytes.length - 4);
  return bytes;
}
