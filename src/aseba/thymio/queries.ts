import { descriptionMessages, type Description } from '../description.js';
import type { Command, Reply } from '../messages.js';
import { WORDS_PER_REPLY } from '../vm/vm.js';

/** The protocol version that brought each of the later commands. An older node ignores them. */
const SINCE_PROTOCOL: Partial<Record<Command['type'], number>> = {
  listNodes: 5,
  getNodeDescription: 5,
  getDeviceInfo: 6,
  setDeviceInfo: 6,
  getChangedVariables: 7,
  getDescriptionFragment: 8,
};

const WHOLE_DESCRIPTION = -2;
const UUID = 1;
const NAME = 2;
const RADIO = 3;

export function isKnownTo({ protocol }: Description, { type }: Command): boolean {
  return protocol >= (SINCE_PROTOCOL[type] ?? 0);
}

/** Answers the commands with which a host finds a node, and follows it without disturbing its VM. */
export class Queries {
  readonly #deviceInfo: Map<number, readonly number[]>;
  #lastReported: Int16Array | undefined;

  constructor(
    readonly description: Description,
    nodeId: number,
  ) {
    const id = [nodeId & 0xff, nodeId >> 8];
    this.#deviceInfo = new Map([
      [UUID, []],
      [NAME, []],
    ]);
    // Network, node id and channel; a robot cannot read its channel back.
    if (description.protocol >= 9) this.#deviceInfo.set(RADIO, [0, 0, ...id, 0xff, 0xff]);
  }

  setDeviceInfo(kind: number, bytes: readonly number[]): void {
    if (kind === UUID || kind === NAME) this.#deviceInfo.set(kind, bytes.slice(0, kind === UUID ? 16 : 55));
  }

  /** Nothing if the command is not a query. */
  answer(command: Command, variables: Int16Array): Reply[] | undefined {
    const { description } = this;
    switch (command.type) {
      case 'listNodes':
        return [{ type: 'nodePresent', version: description.protocol }];
      case 'getDescription':
        return description.protocol < 5 || command.version < 5 ? descriptionMessages(description) : [];
      case 'getNodeDescription':
        return descriptionMessages(description);
      case 'getDescriptionFragment':
        return descriptionMessages(description).filter(
          (_, index) => command.fragment === WHOLE_DESCRIPTION || command.fragment === index - 1,
        );
      case 'getDeviceInfo': {
        const bytes = this.#deviceInfo.get(command.kind);
        return bytes ? [{ type: 'deviceInfo', kind: command.kind, bytes }] : [];
      }
      case 'getChangedVariables':
        return this.#changes(variables);
      default:
        return undefined;
    }
  }

  #changes(variables: Int16Array): Reply[] {
    const before = this.#lastReported ?? new Int16Array(variables.length);
    this.#lastReported = variables.slice();
    const replies: Reply[] = [];
    for (let start = 0; start < variables.length; start++) {
      let end = start;
      while (variables[end] !== before[end] && end - start < WORDS_PER_REPLY) end++;
      if (end === start) continue;
      replies.push({
        type: 'changedVariables',
        words: [start, end - start, ...variables.subarray(start, end)],
      });
      start = end - 1;
    }
    return replies.length > 0 ? replies : [{ type: 'changedVariables', words: [] }];
  }
}
