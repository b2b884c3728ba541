import {
  DescriptionCollector,
  firstFreeAddress,
  indexByName,
  variableSpans,
} from '../../../src/aseba/description.js';
import { assign, constant, END, eventTable, eventTableLength } from '../../../src/aseba/guard/assembler.js';
import { INIT_EVENT, localEventId } from '../../../src/aseba/opcodes.js';

export const NODE = 77;
export const NO_LIMITS = { forward: [-Infinity, Infinity], turning: [-Infinity, Infinity] };

/** An Aseba client of a program port, which knows the robot only by the description that it is given. */
export function clientOf(port) {
  port.nodeId = NODE;
  const heard = [];
  const ended = [];
  port.on('message', (message) => heard.push(message));
  port.on('ended', (reason) => ended.push(reason));
  const send = (type, fields = {}) => port.receive({ type, source: 0, target: NODE, ...fields });

  send('getNodeDescription', { version: 5 });
  const collector = new DescriptionCollector();
  const description = heard
    .splice(0)
    .map((message) => collector.add(message))
    .at(-1);
  const at = (name) => variableSpans(description).get(name).address;
  const eventId = (name) =>
    name === 'init'
      ? INIT_EVENT
      : /^\d/.test(name)
        ? parseInt(name)
        : localEventId(indexByName(description.events, name));

  /** From handlers by event name, each a list of pieces of code. */
  function link(handlers) {
    const bodies = Object.values(handlers).map((pieces) => [...pieces.flat(), ...END]);
    const table = Object.keys(handlers).map((name, index) => ({
      event: eventId(name),
      address: eventTableLength(bodies.length) + bodies.slice(0, index).flat().length,
    }));
    return [...eventTable(table), ...bodies.flat()];
  }

  function upload(words) {
    for (let start = 0; start < words.length; start += 256)
      send('setBytecode', { start, words: words.slice(start, start + 256) });
    port.setLimits(NO_LIMITS);
  }

  return {
    heard,
    ended,
    description,
    free: firstFreeAddress(description),
    send,
    at,
    link,
    upload,
    native: (name) => indexByName(description.natives, name),
    last: (type) => heard.findLast((message) => message.type === type),
    wheels: (left, right) => [
      ...assign(at('motor.left.target'), constant(left)),
      ...assign(at('motor.right.target'), constant(right)),
    ],
    run(handlers) {
      upload(link(handlers));
      send('run');
    },
    /** `until` waits for a condition, in real or simulated time. */
    async read(start, count, until) {
      const from = heard.length;
      const values = () => heard.slice(from).flatMap((message) => message.values ?? []);
      send('getVariables', { start, count });
      await until(() => values().length >= count);
      return values();
    },
  };
}
