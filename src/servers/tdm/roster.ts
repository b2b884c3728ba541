import { NEWEST_FIRMWARE } from '../../aseba/thymio/firmware.js';
import type { AsebaTarget } from '../../programs/aseba/target.js';
import type { AsebaTargets } from '../../programs/aseba/targets.js';
import type { Connection } from './connection.js';
import { TdmNode } from './node.js';
import { Capability, type MessageOf, NodeStatus, NodeType } from './wire/messages.js';

type Entry = MessageOf<'nodes'>['nodes'][number];

interface Listing {
  readonly node: TdmNode;
  readonly isPhysical: boolean;
  revision: string;
}

interface Reader {
  readonly mayStopAny: boolean;
  /** What it was last told. Scratch loads its program again at every "locked by you", so none is repeated. */
  readonly statuses: Map<TdmNode, number>;
}

/** The list of robots, of which each client is told the changes. */
export class Roster {
  readonly #nodes = new Map<AsebaTarget, TdmNode>();
  /** By the ids of the node and of its group. tdmclient waits for ever for an offline robot, so none is here. */
  readonly #listed = new Map<string, Listing>();
  readonly #readers = new Map<Connection, Reader>();

  constructor(private readonly targets: AsebaTargets) {}

  get nodes(): TdmNode[] {
    return this.#listings.map(({ node }) => node);
  }

  find(id: string): TdmNode | undefined {
    return this.#listed.get(id)?.node;
  }

  add(connection: Connection, mayStopAny: boolean): void {
    this.refresh();
    this.#readers.set(connection, { mayStopAny, statuses: new Map() });
    this.sendAll(connection);
  }

  remove(connection: Connection, hasVanished: boolean): void {
    this.#readers.delete(connection);
    for (const node of this.#nodes.values()) node.leave(connection, hasVanished);
    this.refresh();
  }

  sendAll(connection: Connection): void {
    const nodes = this.#listings.map((listing) => this.#entry(listing, connection));
    connection.send({ type: 'nodes', nodes });
  }

  /** Brings every client up to date with the world and with who holds what. */
  refresh(): void {
    const present = new Set(this.targets.all);
    // Clients learn a robot's type and variables once, so one that has become real goes and comes again.
    const gone = this.#listings.filter(
      ({ node, isPhysical }) =>
        !present.has(node.target) ||
        node.isOutdated ||
        !node.target.isOnline ||
        node.isPhysical !== isPhysical,
    );
    for (const { node } of gone) {
      this.#listed.delete(node.id);
      this.#listed.delete(node.group.id);
      node.withdraw();
    }
    this.#tell(gone, NodeStatus.gone);
    for (const [target, node] of this.#nodes)
      if ((!present.has(target) || node.isOutdated) && this.#nodes.delete(target)) node.close();

    const changed: Listing[] = [];
    for (const target of present) {
      if (!target.isOnline) continue;
      const listing = this.#list(target);
      const { revision } = listing.node;
      if (revision !== listing.revision) changed.push(listing);
      listing.revision = revision;
    }
    this.#tell(changed);
  }

  close(): void {
    for (const node of this.#nodes.values()) node.close();
  }

  get #listings(): Listing[] {
    return [...new Set(this.#listed.values())];
  }

  #list(target: AsebaTarget): Listing {
    const node = this.#nodes.get(target) ?? new TdmNode(target, () => this.refresh());
    const listing = this.#listed.get(node.id) ?? { node, isPhysical: node.isPhysical, revision: '' };
    this.#nodes.set(target, node);
    this.#listed.set(node.id, listing).set(node.group.id, listing);
    return listing;
  }

  #tell(listings: readonly Listing[], status?: number): void {
    if (listings.length === 0) return;
    for (const [connection, { statuses }] of this.#readers) {
      const nodes = listings.flatMap((listing) => {
        const before = statuses.get(listing.node);
        const entry = this.#entry(listing, connection, status);
        return entry.status === before ? [] : [entry];
      });
      if (nodes.length > 0) connection.send({ type: 'nodes', nodes });
    }
  }

  /** Notes that the client is told this. */
  #entry({ node, isPhysical }: Listing, connection: Connection, status = node.statusFor(connection)): Entry {
    const reader = this.#readers.get(connection);
    if (status === NodeStatus.gone) reader?.statuses.delete(node);
    else reader?.statuses.set(node, status);
    return {
      node: node.id,
      group: node.group.id,
      status,
      type: isPhysical ? NodeType.thymio : NodeType.simulatedThymio,
      name: node.name,
      capabilities: reader?.mayStopAny ? Capability.stopWithoutLock : 0,
      // Programs run on our VM whatever the robot has, and the Suite must offer no update.
      firmware: String(NEWEST_FIRMWARE),
      latestFirmware: String(NEWEST_FIRMWARE),
    };
  }
}
