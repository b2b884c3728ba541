import { createHash, timingSafeEqual } from 'node:crypto';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { isLocalFile, isLoopback } from '../access.js';
import type { ServerContext } from '../context.js';
import type { Connection } from './connection.js';

/** A page could otherwise try thousands of passwords a second. */
const GUESSES = { most: 20, seconds: 60 };

/** Who may use the device manager, and who may move real robots through it. */
export class Admission {
  readonly #wrongGuesses = new Map<string, number>();
  #countedSince = 0;

  constructor(
    private readonly password: string | undefined,
    private readonly context: ServerContext,
  ) {}

  /** Why this client is turned away, if it is. The Suite's dialog insists on a password, so any passes if none is set. */
  objection({ address }: Connection, offered: string): string | undefined {
    if (this.password === undefined) return undefined;
    if (offered === '') return 'it gave no password. It needs that of --tdm-password';
    const now = this.context.clock.now();
    if (now - this.#countedSince > GUESSES.seconds) {
      this.#countedSince = now;
      this.#wrongGuesses.clear();
    }
    const guesses = this.#wrongGuesses.get(address) ?? 0;
    if (guesses >= GUESSES.most) return 'too many wrong passwords came from there. Wait a minute';
    if (timingSafeEqual(digest(offered), digest(this.password))) return undefined;
    this.#wrongGuesses.set(address, guesses + 1);
    return 'its password is not that of --tdm-password';
  }

  /** Whether it is a program on this machine, and no web page. */
  isLocalProgram(connection: Connection): boolean {
    return isLoopback(connection.address) && this.#pageOf(connection) === undefined;
  }

  checkMayMove(connection: Connection, robotName: string): void {
    const { access } = this.context;
    access.checkMayMove(connection.address, robotName);
    const page = this.#pageOf(connection);
    if (page === undefined || this.password !== undefined) return;
    const isFile = isLocalFile(page);
    if (isFile ? access.allowsLocalFiles : access.allowsOrigin(page)) return;
    const found = `${quote(robotName)} is a physical robot, and a web page from ${quote(page)} may not move it.`;
    const cure = `Start robobridge with --tdm-password, or with --allow-origin ${isFile ? 'null' : quote(page)}.`;
    throw new Refusal(`${found} ${cure}`, 'forbidden');
  }

  /** tdmclient names our own port as its origin, where no page is served. */
  #pageOf({ headers: { origin, host } = {} }: Connection): string | undefined {
    return origin === `http://${host}` && this.context.access.isOwnHost(host) ? undefined : origin;
  }
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
