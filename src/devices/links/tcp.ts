import { once } from 'node:events';
import { connect } from 'node:net';
import { type Clock, within } from '../../support/clock.js';
import { Failure, messageOf } from '../../support/errors.js';
import type { Link } from './link.js';
import { StreamLink } from './stream-link.js';

const CONNECT_TIMEOUT = 2;

export async function openTcp(host: string, port: number, clock: Clock): Promise<Link> {
  const socket = connect({ host, port, noDelay: true });
  try {
    if (!(await within(clock, CONNECT_TIMEOUT, once(socket, 'connect')))) throw new Error('no answer');
  } catch (error) {
    socket.destroy();
    throw new Failure(
      `cannot connect (${messageOf(error)}). Check that the robot is on and the address right, or try --device emulated.`,
    );
  }
  return new StreamLink(socket, clock, () => Promise.resolve(void socket.destroy()), socket);
}
