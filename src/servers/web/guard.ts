import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { isLoopback } from '../access.js';
import type { WebOptions } from './options.js';

/** Refuses what another web site has a browser send. */
export function checkSite({ access }: WebOptions, { headers, method, url }: IncomingMessage): void {
  const { host, origin } = headers;
  // Only a browser can be led here by a foreign name, and every browser names its languages. Prometheus does not.
  const isScrape = pathOf(url) === '/metrics' && 'user-agent' in headers && !('accept-language' in headers);
  if (!isScrape && !access.isOwnHost(host)) {
    const cure = `Use its IP address or its short name, or start it with --allow-origin ${quote(`http://${host}`)}.`;
    throw new Refusal(
      `The host ${quote(host)} is not this machine, as far as it knows. ${cure}`,
      'forbidden',
    );
  }
  if (origin !== undefined) {
    if (origin === `http://${host}` || access.allowsOrigin(origin)) return;
    throw new Refusal(`Pages from ${quote(origin)} may not use this arena. See --allow-origin.`, 'forbidden');
  }
  // Images, scripts and frames are fetched without an Origin.
  const fromElsewhere = ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site']));
  const followsLink = method === 'GET' && pathOf(url) === '/' && headers['sec-fetch-dest'] === 'document';
  if (fromElsewhere && !followsLink) {
    throw new Refusal(
      'Another site may not embed this arena. Open its address in a tab of its own.',
      'forbidden',
    );
  }
}

/** Refuses a change unless it brings the token. A listener on loopback can do without one. */
export function checkToken({ host, token }: WebOptions, offered: string | undefined): void {
  if (!token) {
    if (isLoopback(host)) return;
    throw new Refusal(
      'This arena is open to the network, so every change but stop needs a token, and so does the camera’s picture. Restart it with --web-token.',
      'forbidden',
    );
  }
  if (offered === undefined) {
    throw new Refusal(
      'This needs the token. Give a command --web-token, or a request "Authorization: Bearer TOKEN".',
      'unauthenticated',
    );
  }
  if (!timingSafeEqual(digest(offered), digest(token))) {
    throw new Refusal(
      'The token is wrong. Use the --web-token that the arena was started with.',
      'unauthenticated',
    );
  }
}

export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

export function pathOf(url = ''): string {
  return url.replace(/\?.*/s, '');
}

/** Digests are of one length, so comparing them does not give away the token's. */
function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
