import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { type Access, isLoopback } from '../access.js';

/** Refuses a request that some page on the web could have made a browser in the lab send. */
export function refuseCrossSite(headers: IncomingHttpHeaders, access: Access): void {
  const refuse = (found: string, site = 'SITE'): never => {
    throw new Refusal(
      `This is a physical robot, and ${found}. Start robobridge with --allow-origin ${site}.`,
      403,
    );
  };
  const { host, origin, referer } = headers;
  if (host !== undefined && !access.isOwnHost(host)) {
    refuse(`the host ${quote(host)} is no name of this machine. Use its address, or name it as a site`);
  }

  const page = origin ?? referer;
  if (page !== undefined) {
    const url = URL.canParse(page) ? new URL(page) : undefined;
    if (url && (access.allowsOrigin(url.origin) || isLoopback(url.hostname.replace(/^\[|\]$/g, '')))) return;
    refuse(
      `the request comes from the web page ${quote(url?.origin ?? page)}`,
      url?.host ? url.origin : undefined,
    );
  }

  // Browsers send Sec-Fetch-Site only to localhost and https. Elsewhere an image tag can hide its page.
  const site =
    headers['sec-fetch-site'] ?? (headers['user-agent']?.startsWith('Mozilla/') ? 'unknown' : 'none');
  if (site !== 'none' && site !== 'same-origin') refuse('the request may come from another site’s web page');
}
