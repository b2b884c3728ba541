import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import { InputError, Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';

const LOOPBACK = subnets(['127.0.0.0/8', '::1']);

export function isLoopback(address: string | undefined): boolean {
  return address === 'localhost' || holds(LOOPBACK, address);
}

/** Who may move physical robots: loopback, and whom `--allow` and `--allow-origin` name. */
export class Access {
  /** Whether `--allow-origin null` was given. Any page can claim that origin, so only the device manager asks. */
  readonly allowsLocalFiles: boolean;
  readonly #addresses: BlockList;
  readonly #origins: Set<string>;

  constructor({
    allow = [],
    allowOrigin = [],
  }: { allow?: readonly string[]; allowOrigin?: readonly string[] } = {}) {
    this.#addresses = subnets(allow);
    this.allowsLocalFiles = allowOrigin.some(isLocalFile);
    this.#origins = new Set(allowOrigin.filter((origin) => !isLocalFile(origin)).map(parseOrigin));
  }

  mayMove(remoteAddress: string | undefined): boolean {
    return isLoopback(remoteAddress) || holds(this.#addresses, remoteAddress);
  }

  /** Refuses to let this address move the physical robot of this name, unless it may. */
  checkMayMove(remoteAddress: string | undefined, robotName: string): void {
    if (this.mayMove(remoteAddress)) return;
    const address = plainAddress(remoteAddress);
    const found = `${quote(robotName)} is a physical robot, and ${address} may not move it.`;
    throw new Refusal(`${found} Start robobridge with --allow ${address}.`, 'forbidden');
  }

  /** Whether `--allow-origin` names this site. */
  allowsOrigin(origin: string | undefined): boolean {
    return origin !== undefined && this.#origins.has(origin.toLowerCase());
  }

  /**
   * Whether a Host header names this machine. Another site can point a name of its own at us (DNS
   * rebinding), but not a bare address, and not this machine's name.
   */
  isOwnHost(hostHeader: string | undefined): boolean {
    const name = /^(?:\[([\da-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?$/.exec(hostHeader?.toLowerCase() ?? '');
    const host = name?.[1] ?? name?.[2] ?? '';
    const machine = hostname().toLowerCase();
    const named = [...this.#origins].map((origin) => new URL(origin).hostname);
    return isIP(host) !== 0 || ['localhost', machine, `${machine}.local`, ...named].includes(host);
  }
}

/** What browsers send as the origin of a page that was opened from a file. */
export function isLocalFile(origin: string): boolean {
  return ['null', 'file://'].includes(origin.trim().toLowerCase());
}

/** An IPv4 peer of a dual-stack listener, without its IPv6 wrapping. */
export function plainAddress(address: string | undefined): string {
  return address?.replace(/^::ffff:(?=\d+\.)/, '') ?? 'unknown';
}

function holds(list: BlockList, address: string | undefined): boolean {
  const plain = plainAddress(address);
  return isIP(plain) !== 0 && list.check(plain, isIP(plain) === 6 ? 'ipv6' : 'ipv4');
}

function subnets(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(range.trim()) ?? [];
    const bits = isIP(address) === 6 ? 128 : 32;
    if (isIP(address) === 0 || Number(prefix) > bits) {
      throw new InputError(`--allow ${quote(range)} is no address or range. Write it like 192.168.1.0/24.`);
    }
    list.addSubnet(address, Number(prefix ?? bits), bits === 128 ? 'ipv6' : 'ipv4');
  }
  return list;
}

function parseOrigin(text: string): string {
  const origin = URL.canParse(text) ? new URL(text).origin : 'null';
  if (origin !== 'null' && !origin.includes('*')) return origin;
  throw new InputError(`--allow-origin ${quote(text)} is no site. Write it like https://snap.berkeley.edu.`);
}
