import { Decoder, encode } from '../../aseba/codec.js';
import { UNKNOWN_COMMAND } from '../../asercom/text.js';
import type { Link } from '../../links/link.js';
import type { Clock } from '../../support/clock.js';
import { listen } from './listening.js';
import type { Profile } from './profile.js';

/** Seconds to wait after each call. */
const ROUND = 0.4;

const LIST_NODES = encode({ type: 'listNodes', version: 5 });
/** Firmware up to 9 knows only this call. */
const DESCRIBE = encode({ type: 'getDescription', version: 4 });
/**
 * To a Thymio, a harmless question to another node. An e-puck takes all these messages for one line of text,
 * which this one ends, since its last byte is a carriage return. So its parser is left idle, and it objects.
 */
const END_OF_LINE = encode({ type: 'getExecutionState', target: 0x0d00 });

const CALLS = [[LIST_NODES], [LIST_NODES, DESCRIBE], [LIST_NODES, DESCRIBE]];

/** Finds out which robot is on a link, with well-formed Aseba messages alone. Undefined after repeated silence. */
export async function probe(link: Link, clock: Clock): Promise<Profile['robot'] | undefined> {
  const aseba = new Decoder(({ type }) => type === 'nodePresent' || type === 'description');
  let text = '';
  const recognise = (bytes: Buffer): Profile['robot'] | undefined => {
    if (aseba.push(bytes).some(({ type }) => type !== 'malformed')) return 'thymio2';
    text = text.slice(-UNKNOWN_COMMAND.length) + bytes.toString('latin1');
    return text.includes(UNKNOWN_COMMAND) ? 'epuck' : undefined;
  };
  for (const call of CALLS) {
    link.write(Buffer.concat([...call, END_OF_LINE]));
    const robot = await listen(link, clock, ROUND, recognise);
    if (robot) return robot;
  }
  return undefined;
}
