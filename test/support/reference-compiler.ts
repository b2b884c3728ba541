import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Decoder, encode } from '../../src/aseba/codec.js';
import { descriptionMessages } from '../../src/aseba/description.js';
import { startMassloader } from './aseba-tools.js';
import { afterTest, eventually, temporaryFolder } from './processes.js';

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Debian's compiler, by way of a node that keeps what it is sent. It stops at the first faulty source. */
export function compileWithDebian(sources, description, { events = [], constants = new Map() } = {}) {
  const path = join(temporaryFolder(), 'programs.aesl');
  const elements = [
    ...events.map(({ name, size }) => `<event name="${name}" size="${size}"/>`),
    ...[...constants].map(([name, value]) => `<constant name="${name}" value="${value}"/>`),
    ...sources.map((source) => `<node nodeId="1" name="${description.name}">${escaped(source)}</node>`),
  ];
  writeFileSync(path, `<!DOCTYPE aesl-source><network>${elements.join('')}</network>`);
  return compileFileWithDebian(path, description, sources.length);
}

export async function compileFileWithDebian(path, description, count = 1) {
  const programs = [];
  let words = [];
  const server = createServer((socket) => {
    const decoder = new Decoder();
    const send = (message) => socket.write(encode({ ...message, source: 1 }));
    socket.on('error', () => undefined);
    socket.on('data', (bytes) => {
      for (const message of decoder.push(bytes)) {
        if (message.type === 'listNodes') send({ type: 'nodePresent', version: 5 });
        if (message.type === 'getNodeDescription')
          descriptionMessages({ ...description, protocol: 5 }).forEach(send);
        if (message.type === 'setBytecode') words = [...words.slice(0, message.start), ...message.words];
        if (message.type === 'run') programs.push(words);
      }
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  const loader = startMassloader(path, server.address().port);
  const error = () => /Compilation error: (.*)\n/.exec(loader.stderr)?.[1];
  const loaded = () => loader.stderr.split('bytecodes loaded').length - 1;
  await eventually(
    () => programs.length === count || (error() && programs.length === loaded()),
    () => `program ${programs.length} of ${count}: ${loader.stderr.slice(-500)}`,
  );
  await loader.stop('SIGKILL');
  return { programs, error: error() };
}
