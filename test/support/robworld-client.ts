import { once } from 'node:events';
import { connect } from 'node:net';
import { afterTest } from './processes.js';

/** A client of the line protocol. */
export class LineClient {
  #unread = Buffer.alloc(0);
  #wake = () => {};
  closed = false;

  constructor(port, options = {}) {
    this.socket = connect({ host: '127.0.0.1', port, noDelay: true, ...options });
    this.socket.on('data', (bytes) => {
      this.#unread = Buffer.concat([this.#unread, bytes]);
      this.#wake();
    });
    this.socket.on('error', () => undefined);
    this.ended = new Promise((resolve) => this.socket.on('close', resolve)).then(() => {
      this.closed = true;
      this.#wake();
    });
    afterTest(() => this.socket.destroy());
  }

  /** Connects to a robot, and fails if that is refused. */
  static async to(port, name, { observe = false, ...options } = {}) {
    const client = new LineClient(port, options);
    const reply = await client.ask({ connect: name, ...(observe && { observe }) });
    if (reply.error) throw new Error(reply.error);
    return client;
  }

  async bytes(count) {
    while (this.#unread.length < count) await this.#more();
    const bytes = this.#unread.subarray(0, count);
    this.#unread = this.#unread.subarray(count);
    return bytes;
  }

  async line() {
    while (!this.#unread.includes('\n')) await this.#more();
    return (await this.bytes(this.#unread.indexOf('\n') + 1)).toString('latin1');
  }

  async ask(request) {
    this.socket.write(`${typeof request === 'string' ? request : JSON.stringify(request)}\n`);
    return JSON.parse(await this.line());
  }

  getSensors() {
    return this.ask({ cmd: 'getSensors' });
  }

  setSpeed(leftSpeed, rightSpeed) {
    return this.ask({ cmd: 'setSpeed', leftSpeed, rightSpeed });
  }

  async close() {
    if (!this.closed) await once(this.socket.end(), 'close');
  }

  async #more() {
    if (this.closed)
      throw new Error(`The connection closed with ${JSON.stringify(String(this.#unread))} unread.`);
    await new Promise((resolve) => (this.#wake = resolve));
  }
}
