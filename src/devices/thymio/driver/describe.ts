import { type Description, DescriptionCollector, firstFreeAddress } from '../../../aseba/description.js';
import type { Message, MessageBody } from '../../../aseba/messages.js';
import { Failure } from '../../../support/errors.js';
import { type Channel, HOST_PROTOCOL } from './channel.js';
import { DescriptionMerger, isDescriptionItem } from './description-merger.js';

const STAGE = 'when asked for its description';
const FIRST_PROTOCOL_WITH_FRAGMENTS = 8;
/** Seconds of silence after which no more of a description is coming. */
const END_OF_DESCRIPTION = 0.25;
const MOST_PASSES = 12;
/** Fragments get through where a burst does not, but take a round trip each. */
const PASSES_BEFORE_FRAGMENTS = 5;
/** What every known firmware leaves to programs. */
const USUAL_FREE_WORDS = 512;

/**
 * Reads a node's whole description, over a link that may lose parts of it. `onTargets` is told the address
 * of the motor targets as soon as that is certain, if this is long before the end.
 */
export async function describeNode(
  channel: Channel,
  onTargets: (address: number) => void,
): Promise<Description> {
  const protocol = await askProtocol(channel);
  const hasFragments = protocol >= FIRST_PROTOCOL_WITH_FRAGMENTS;
  const read = async (): Promise<Description> => {
    const whole = await readWhole(
      channel,
      protocol,
      hasFragments ? PASSES_BEFORE_FRAGMENTS : MOST_PASSES,
      onTargets,
    );
    if (!whole && !hasFragments) throw incomplete(channel);
    return whole ?? readFragments(channel, onTargets);
  };
  // One garbled size would shift every later address, so an unusual total has to come twice.
  const freeWords = (description: Description): number =>
    description.variablesSize - firstFreeAddress(description);
  const first = await read();
  if (freeWords(first) === USUAL_FREE_WORDS) return first;
  const second = await read();
  if ([USUAL_FREE_WORDS, freeWords(first)].includes(freeWords(second))) return second;
  throw incomplete(channel);
}

/** Protocol 4 ignores the question, and so has answered the request behind it first. */
function askProtocol(channel: Channel): Promise<number> {
  const request: MessageBody[] = [{ type: 'listNodes', version: HOST_PROTOCOL }, channel.read(0, 1)];
  let unanswered = 0;
  return channel.insist(STAGE, (seconds) =>
    channel.ask(request, seconds, (message) => {
      if (message.type === 'nodePresent') return message.version;
      if (message.type !== 'variables') return undefined;
      if (++unanswered > 3) return 4;
      channel.send(...request);
      return undefined;
    }),
  );
}

async function readFragments(channel: Channel, onTargets: (address: number) => void): Promise<Description> {
  const collector = new DescriptionCollector();
  const seen = new Set<string>();
  // A fragment carries no index. Its name shows whether it is a late second answer to an earlier request.
  const pickNew = (message: Message): Message | undefined => {
    if (message.type !== 'description' && !isDescriptionItem(message)) return undefined;
    const key = `${message.type} ${message.name}`;
    if (seen.has(key)) return undefined;
    seen.add(key);
    return message;
  };
  for (let address = 0; ;) {
    const fragment = collector.nextFragment;
    if (fragment < 0) seen.clear();
    const request: MessageBody = {
      type: 'getDescriptionFragment',
      target: channel.nodeId,
      version: HOST_PROTOCOL,
      fragment,
    };
    const item = await channel.insist(STAGE, (seconds) => channel.ask([request], seconds, pickNew));
    if (item.type === 'namedVariable') {
      if (item.name === 'motor.left.target') onTargets(address);
      address += item.size;
    }
    const description = collector.add(item);
    if (description) return description;
    if (fragment >= 0 && collector.nextFragment < 0) throw incomplete(channel);
  }
}

async function readWhole(
  channel: Channel,
  protocol: number,
  passes: number,
  onTargets: (address: number) => void,
): Promise<Description | undefined> {
  const request: MessageBody =
    protocol > 4
      ? { type: 'getNodeDescription', target: channel.nodeId, version: HOST_PROTOCOL }
      : { type: 'getDescription', version: protocol };
  const merger = new DescriptionMerger();
  for (let pass = 0; pass < passes; pass++) {
    let heard = true;
    const take = (message: Message): Description | undefined => {
      if (message.type !== 'description' && !isDescriptionItem(message)) return undefined;
      heard = true;
      return merger.add(message);
    };
    merger.beginPass();
    for (let toSend = [request]; heard; toSend = []) {
      heard = false;
      const description = await channel.ask(toSend, END_OF_DESCRIPTION, take);
      if (description) return description;
    }
    const targets = merger.addressOf('motor.left.target');
    if (targets !== undefined) onTargets(targets);
  }
  return undefined;
}

function incomplete({ nodeId }: Channel): Failure {
  return new Failure(
    `node ${nodeId} keeps sending an incomplete description. Try another cable, or bring the robot nearer to the dongle.`,
  );
}
