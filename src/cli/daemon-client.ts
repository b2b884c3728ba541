import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Argv } from 'yargs';
import { formatEndpoint } from '../servers/listen.js';
import { Failure, messageOf, Refusal } from '../support/errors.js';
import { readSettings } from '../daemon/config/settings.js';
import { flags as flagsOf } from './flags.js';

/** Milliseconds. A program waits for the daemon's compiler to start, and would still run if we gave up on it. */
const TIMEOUT = { usual: 5000, program: 60_000 };

/** Adds the flags that locate the running daemon. */
export function withAddress<Given>(parser: Argv<Given>): Argv<Given> {
  parser.options(flagsOf(['web-host', 'web-port', 'web-token']));
  return parser;
}

export function robotPath(name: string, action: string): string {
  return `/api/robots/${encodeURIComponent(name)}/${action}`;
}

/** Asks the running daemon's web API, which the flags or their `--config` locate. */
export async function askDaemon(
  flags: Readonly<Record<string, unknown>>,
  method: string,
  path: string,
  content?: object,
): Promise<object> {
  const { 'web-host': listensOn, 'web-port': port, 'web-token': token } = readSettings(flags);
  const host = ['0.0.0.0', '::'].includes(listensOn) ? '127.0.0.1' : listensOn;
  const headers = token === undefined ? {} : { Authorization: `Bearer ${token}` };
  let status: number | undefined;
  let body: object;
  try {
    const signal = AbortSignal.timeout(path.endsWith('/program') ? TIMEOUT.program : TIMEOUT.usual);
    const asking = request({ host, port, method, path, headers, signal }).end(
      content && JSON.stringify(content),
    );
    const [response] = (await once(asking, 'response')) as [IncomingMessage];
    status = response.statusCode;
    body = Object(await json(response)) as object;
  } catch (error) {
    const found = `No robobridge answers on ${formatEndpoint({ host, port })} (${messageOf(error)}).`;
    throw new Failure(`${found} Check that it runs, and give the same --web-host and --web-port.`);
  }
  if (status === 200) return body;
  if ('error' in body) throw new Refusal(String(body.error), 'invalid', body);
  throw new Failure(`The answer has the status ${status}. Check --web-port.`);
}
