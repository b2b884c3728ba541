// Thirty clients of the device manager, each of which runs a program on one of thirty robots and watches them all.
import { once } from 'node:events';
import { connect } from 'node:net';
import { WebSocket } from 'ws';
import { decode, encode, LOAD_OPTION, Watch } from '../dist/servers/tdm/wire/messages.js';
import { startDaemon, verdict, watch } from './daemon.js';

const [COUNT = 30, SECONDS = 10] = process.argv.slice(2).map(Number);
const PROGRAM = `var ticks
motor.left.target = 100
motor.right.target = 200
onevent prox
  ticks++
  emit seen prox.horizontal`;
const HANDSHAKE = {
  leastVersion: 1,
  version: 1,
  largestMessage: 0,
  token: [],
  isLocalPeer: 0,
  webSocketPort: 0,
};

const daemon = await startDaemon(COUNT, [
  '--tdm',
  '--tdm-port',
  '0',
  '--tdm-ws-port',
  '0',
  '--no-tdm-announce',
]);
const delays = [];
let updates = 0;

/** Gives the function that sends a message. */
async function open(overTcp, hear) {
  if (!overTcp) {
    const link = new WebSocket(/ws:\S+/.exec(daemon.log)[0]).on('message', hear);
    await once(link, 'open');
    return (message) => link.send(encode(message));
  }
  let pending = Buffer.alloc(0);
  const port = Number(/Device Manager: \S+:(\d+)/.exec(daemon.log)[1]);
  const socket = connect({ host: '127.0.0.1', port, noDelay: true }).on('data', (bytes) => {
    pending = Buffer.concat([pending, bytes]);
    for (let end; pending.length >= 4 && pending.length >= (end = 4 + pending.readUInt32LE());) {
      hear(pending.subarray(4, end));
      pending = pending.subarray(end);
    }
  });
  return (message) => {
    const frame = encode(message);
    socket.write(Buffer.concat([Buffer.from(Uint32Array.of(frame.length).buffer), frame]));
  };
}

async function join(index) {
  let frames = 0;
  let listed;
  const list = new Promise((resolve) => (listed = resolve));
  const send = await open(index % 2 === 0, (frame) => {
    updates++;
    // Decoding them all would take the daemon's processor.
    if (++frames > 10 && frames % 50 !== 0) return;
    const message = decode(frame);
    if (message.type === 'nodes') listed(message.nodes);
    if (message.type === 'variables') delays.push(Date.now() - message.time);
  });
  send({ type: 'handshake', ...HANDSHAKE, uuid: '', password: '' });
  const nodes = await list;
  const own = { request: 1, node: nodes[index].node };
  send({ type: 'lock', ...own });
  send({ type: 'registerEvents', ...own, events: [{ name: 'seen', size: 7, index: 0 }] });
  send({ type: 'compile', ...own, language: 1, options: LOAD_OPTION, program: PROGRAM });
  send({ type: 'command', ...own, command: 1 });
  const flags = Watch.variables | Watch.events | Watch.state;
  return () => nodes.forEach(({ node }) => send({ type: 'watch', request: 2, node, flags }));
}

const watchers = await Promise.all(Array.from({ length: COUNT }, (_, index) => join(index)));
await watch(daemon, 2);
const unwatched = await watch(daemon, SECONDS);
watchers.forEach((begin) => begin());
await watch(daemon, 2);
[updates, delays.length] = [0, 0];
const watched = await watch(daemon, SECONDS);
const driving = (await daemon.state()).robots.filter(({ command }) => command[1] > 0).length;
await daemon.stop();

const percent = ({ core }) => `${(100 * core).toFixed(1)}% of a core`;
const slow = delays.sort((a, b) => a - b)[Math.floor(0.99 * delays.length)];
console.log(`${driving} of ${COUNT} robots drive under their programs: ${percent(unwatched)}`);
console.log(
  `With ${COUNT} clients that watch them all: ${percent(watched)}, ${(watched.core / unwatched.core).toFixed(1)} times as much`,
);
console.log(`  ${Math.round(updates / SECONDS)} messages a second, 99% of updates within ${slow} ms`);
console.log(
  `  arena time over clock time: ${watched.pace.toFixed(3)} (real time: ${verdict(watched.pace > 0.99 && driving === COUNT)})`,
);
