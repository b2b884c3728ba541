import type { Socket } from 'node:net';
import type { Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import type { CameraImage } from '../../bridge/state.js';
import { messageOf, Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { plainAddress } from '../access.js';
import { formatEndpoint } from '../listen.js';
import type { ServerContext } from '../context.js';
import { LineConnection, type LineHandler } from './line-connection.js';
import { sensorsReply, toAsciiJson } from './replies.js';
import { parseCommand, parseConnect } from './requests.js';

/** A client that reconnects at once can be heard before the end of its old connection is. */
const TRIES_WHILE_BUSY = 10;

/** One client of the line protocol: it connects to a robot, and then drives or only observes it. */
export class LineSession implements LineHandler {
  readonly #context: ServerContext;
  readonly #connection: LineConnection;
  readonly #address: string;
  readonly #label: string;
  readonly #connected: () => void;
  #robotName: string | undefined;
  #lease: Lease | undefined;
  #triesWhileBusy = 0;

  constructor(socket: Socket, context: ServerContext, connected: () => void) {
    this.#context = context;
    this.#connected = connected;
    this.#address = plainAddress(socket.remoteAddress);
    this.#label = `RobWorld client ${formatEndpoint({ host: this.#address, port: socket.remotePort ?? 0 })}`;
    this.#connection = new LineConnection(socket, context.clock, this);
  }

  end(refusal: Refusal): void {
    this.#connection.end(refusal);
  }

  answer(line: string): string | Buffer | undefined {
    if (this.#robotName === undefined) return this.#connect(line);
    const robot = this.#context.bridge.robot(this.#robotName);
    const command = parseCommand(line);
    if (command.kind === 'change') {
      command.apply(this.#leaseOf(robot));
      return '{}\n';
    }
    this.#lease?.renew();
    return command.kind === 'getSensors'
      ? `${toAsciiJson(sensorsReply(robot))}\n`
      : encodeImage(robot.camera());
  }

  ended(error: unknown): void {
    this.#lease?.release();
    const { log } = this.#context;
    if (error instanceof Refusal) log.info(`Dropped a RobWorld client at ${this.#address}: ${error.message}`);
    else if (error !== undefined) log.error(`A request from ${this.#address} failed: ${messageOf(error)}`);
    else log.debug(`${this.#label} left.`);
  }

  #connect(line: string): string | undefined {
    const { bridge, access, log } = this.#context;
    const { connect: name, observe } = parseConnect(line);
    const robot = bridge.robot(name);
    const virtualOnly = !access.mayMove(this.#address);
    // Whoever may not move a physical robot can still read it, but must not keep it from those who may.
    if (!observe && !(virtualOnly && robot.physical)) {
      if (!robot.isFree && this.#triesWhileBusy++ < TRIES_WHILE_BUSY) return undefined;
      this.#lease = robot.take({
        label: this.#label,
        yields: false,
        timesOut: true,
        virtualOnly,
        onLost: (reason) => {
          if (virtualOnly && robot.physical) this.#lease = undefined;
          else
            this.end(new Refusal(`${quote(name)} was stopped and taken from you: ${reason}. Connect again.`));
        },
      });
    }
    this.#robotName = name;
    this.#connected();
    log.debug(`${this.#label} ${this.#lease ? 'holds' : 'observes'} ${name}.`);
    return `{"type":"${robot.model.type}"}\n`;
  }

  #leaseOf(robot: BridgeRobot): Lease {
    if (this.#lease) return this.#lease;
    if (robot.physical) this.#context.access.checkMayMove(this.#address, robot.name);
    throw new Refusal(`You only observe ${quote(robot.name)}. To drive it, connect without "observe".`);
  }
}

function encodeImage(pixels: CameraImage): Buffer {
  const bytes = Buffer.from([0, 0, 0, 0, ...pixels.flat()]);
  bytes.writeUInt32BE(bytes.length - 4);
  return bytes;
}
