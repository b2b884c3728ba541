import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { type Access, isLoopback } from '../access.js';

/** Refuses a request that some page on the web could have made a browser in the lab send. */
export function refuseCrossSite(headers: IncomingHttpHeaders, access: Access): void {
  const refuse = (found: string, cure: string): never => {
    throw new Refusal(`This is a physical robot, and ${found}. ${cure}`, 'forbidden');
  };
  const allowing = (site: string): string => `start robobridge with --allow-origin ${site}.`;
  const { host, origin, referer } = headers;
  if (host !== undefined && !access.isOwnHost(host)) {
    refuse(
      `the host ${quote(host)} is no name of this machine`,
      `Use the machine's address, or ${allowing(`http://${host}`)}`,
    );
  }

  const page = origin ?? referer;
  const url = page !== undefined && URL.canParse(page) ? new URL(page) : undefined;
  if (url?.host) {
    if (access.allowsOrigin(url.origin) || isLoopback(url.hostname.replace(/^\[|\]$/g, ''))) return;
    refuse(
      `the request comes from the web page ${quote(url.origin)}`,
      `To trust it, ${allowing(url.origin)}`,
    );
  }

  // Browsers send Sec-Fetch-Site only to localhost and https. Elsewhere an image tag can hide its page.
  const site =
    headers['sec-fetch-site'] ?? (headers['user-agent']?.startsWith('Mozilla/') ? 'unknown' : 'none');
  if (page !== undefined || (site !== 'none' && site !== 'same-origin')) {
    refuse(
      'the request comes from a browser that does not say for which site',
      'Send it from a page on localhost or on a site that --allow-origin names, or with curl.',
    );
  }
}
