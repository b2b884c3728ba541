import { createHash } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { hostname, networkInterfaces } from 'node:os';
import { Server } from 'bonjour-service/dist/lib/mdns-server.js';
import type { ServiceRecord } from 'bonjour-service/dist/lib/service.js';
import type { Cancel } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import { isLoopback } from './access.js';
import type { ServerContext } from './context.js';

export const LOOPBACK = '127.0.0.1';
export const EVERY_ADDRESS = ['', '0.0.0.0', '::'];
const LONGEST_LABEL = 63;
/** Seconds. Multicast is lost easily, so an announcement is repeated. */
const REPEATS = [1, 3, 7];
/** Seconds for which others may remember a record. */
const LIFETIME = 120;
/** Tells two machines' services of the same name apart. */
const MACHINE = createHash('sha256').update(hostname()).digest('hex').slice(0, 4);

type Multicast = NodeJS.EventEmitter & { respond(records: ServiceRecord[]): void };

export interface Announcement {
  readonly name: string;
  readonly type: string;
  readonly port: number;
  readonly txt: Readonly<Record<string, string | number>>;
}

/**
 * The addresses at which a listener on this host is reached, loopback only if there is no other. They are IPv4,
 * since Thymio Suite drops the scope of a link-local IPv6 address.
 */
export async function listenedAddresses(host: string): Promise<string[]> {
  if (!EVERY_ADDRESS.includes(host)) {
    const { address, family } = await lookup(host);
    return family === 4 ? [address] : [];
  }
  const all = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const outer = all.filter(({ family, internal }) => family === 'IPv4' && !internal);
  return outer.length > 0 ? outer.map(({ address }) => address) : [LOOPBACK];
}

/** Thymio Suite shows a name without its final " on WORD". */
function recordsOf({ name, type, port, txt }: Announcement, addresses: readonly string[]): ServiceRecord[] {
  const host = `robobridge-${port}-${MACHINE}`;
  const room = new Uint8Array(LONGEST_LABEL - ` on ${host}`.length);
  // A dot would end the label.
  const label = name.replaceAll('.', '-').slice(0, new TextEncoder().encodeInto(name, room).read);
  const [service, target] = [`_${type}._tcp.local`, `${host}.local`];
  const instance = `${label} on ${host}.${service}`;
  const records: Omit<ServiceRecord, 'ttl'>[] = [
    { name: service, type: 'PTR', data: instance },
    { name: instance, type: 'SRV', data: { port, target } },
    { name: instance, type: 'TXT', data: Object.entries(txt).map((entry) => entry.join('=')) },
    ...addresses.map((data) => ({ name: target, type: 'A' as const, data })),
  ];
  return records.map((record) => ({ ...record, ttl: LIFETIME }));
}

/** Announces services at these addresses alone. The library's own `publish` names every address of the machine. */
export class Announcer {
  readonly #responder: Server;
  readonly #mdns: Multicast;
  readonly #announced = new Set<ServiceRecord[]>();

  constructor(
    private readonly addresses: readonly string[],
    private readonly context: Pick<ServerContext, 'clock' | 'log'>,
  ) {
    const warn = (error: unknown): void => context.log.warn(`Zeroconf does not work: ${messageOf(error)}`);
    // Told of 127.0.0.1, other machines would connect to themselves.
    const options = addresses.every(isLoopback) ? { interface: LOOPBACK, bind: '0.0.0.0' } : {};
    this.#responder = new Server(options as object, warn);
    this.#mdns = (this.#responder.mdns as Multicast).on('error', warn);
  }

  /** The function that comes back withdraws it. */
  announce(announcement: Announcement): Cancel {
    const records = recordsOf(announcement, this.addresses);
    const send = (): void => this.#mdns.respond(records);
    const repeats = REPEATS.map((seconds) => this.context.clock.after(seconds, send));
    this.#announced.add(records);
    this.#responder.register(records);
    send();
    return () => {
      repeats.forEach((cancel) => cancel());
      this.#announced.delete(records);
      this.#mdns.respond(records.map((record) => ({ ...record, ttl: 0 })));
      // The library removes records by their name, which the services of one type share.
      this.#responder.unregister(records);
      this.#responder.register([...this.#announced].flat());
    };
  }
}
