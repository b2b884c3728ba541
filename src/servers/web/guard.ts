import type { IncomingMessage } from 'node:http';
import type { Principal } from '../../session/policy.js';
import { Refusal } from '../../support/errors.js';
import { isLoopback, plainAddress } from '../access.js';
import { isSecret } from '../secrets.js';
import type { WebOptions } from './options.js';

/** Refuses what another web site has a browser send. */
export function checkSite({ access }: WebOptions, { headers, method, url }: IncomingMessage): void {
  // Only a browser can be led here by a foreign name, and every browser names its languages. Prometheus does not.
  const isScrape = pathOf(url) === '/metrics' && 'user-agent' in headers && !('accept-language' in headers);
  const followsLink = method === 'GET' && pathOf(url) === '/' && headers['sec-fetch-dest'] === 'document';
  const host = isScrape && !headers.origin ? undefined : (headers.host ?? '');
  const fault = access.originFault(
    { ...headers, host, ...(followsLink && { 'sec-fetch-site': 'none' }) },
    'web',
  );
  if (fault) throw new Refusal(fault, 'forbidden');
}

export function identify(
  options: WebOptions,
  { socket, headers }: IncomingMessage,
  {
    token = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1],
    group,
    label = 'web client',
  }: Claims = {},
): Principal {
  const address = plainAddress(socket.remoteAddress);
  const client = {
    label: `${label} ${address}`,
    address,
    group,
    virtualOnly: !options.access.mayMove(address),
  };
  const name = token && options.access.classroom?.recognise(token, address);
  if (name) return { ...client, role: 'pupil', name, group: name, label: `${label} of ${name}` };
  const tokenFault = faultOfToken(options, token, address);
  return tokenFault ? { ...client, role: 'guest', tokenFault } : { ...client, role: 'teacher' };
}

/** What a message says of its sender, beyond the request's headers. */
interface Claims {
  readonly token?: string | undefined;
  readonly group?: string | undefined;
  readonly label?: string;
}

/** Without a `--web-token`, the teacher is this machine: with a class always, and otherwise if it alone can connect. */
function faultOfToken(
  { host, token, access }: WebOptions,
  offered: string | undefined,
  address: string,
): Refusal | undefined {
  const isThisMachine = access.classroom ? isLoopback(address) && offered === undefined : isLoopback(host);
  if (token ? offered !== undefined && isSecret(offered, token) : isThisMachine) return undefined;
  if (access.classroom)
    return new Refusal(
      'This needs a valid token. Join the class for one, or give the teacher’s --web-token.',
      'unauthenticated',
    );
  if (!token)
    return new Refusal(
      'This arena is open to the network, so every change but stop needs a token, and so does the camera’s picture. Restart it with --web-token.',
      'forbidden',
    );
  return new Refusal(
    offered === undefined
      ? 'This needs the token. Give a command --web-token, or a request "Authorization: Bearer TOKEN".'
      : 'The token is wrong. Use the --web-token that the arena was started with.',
    'unauthenticated',
  );
}

export function pathOf(url = ''): string {
  return url.replace(/\?.*/s, '');
}
