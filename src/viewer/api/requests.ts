import { messageOf } from '../../support/errors.js';
import { dismissFailure, showMessage } from '../messages.js';
import { inPageWords } from '../panels/words.js';
import { t } from '../texts/viewer.js';
import { askForToken, currentToken, token, tokenPrompt } from './token.js';

const PATIENCE_MILLISECONDS = 8000;

/** For a photograph on a school's wireless network. */
const UPLOAD_MILLISECONDS = 120_000;

type Method = 'GET' | 'POST' | 'PUT';

/** The daemon's answer that it will not do this. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly details: { readonly reason?: string; readonly line?: number; readonly column?: number } = {},
  ) {
    super(message);
  }
}

/** The user was asked, and said no. */
export class Declined extends Error {}

/** `review` sees each change before it is sent, and gives its body or throws `Declined`. */
export const changes: { review?: (path: string, body?: object) => Promise<object | undefined> } = {};

/** Throws `Refused`, or the browser's own error if no answer comes. `path` is under /api/. */
export async function send(method: Method, path: string, given?: object): Promise<Response> {
  const body = method !== 'GET' && changes.review ? await changes.review(path, given) : given;
  // A header holds bytes, one to a character.
  const bearer = String.fromCharCode(...new TextEncoder().encode(currentToken()));
  const response = await fetch(`api/${path}`, {
    method,
    headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(body instanceof Blob ? UPLOAD_MILLISECONDS : PATIENCE_MILLISECONDS),
  });
  if (response.ok) return response;
  const reply = (await response.json()) as { error: string } & Refused['details'];
  throw new Refused(inPageWords(reply.error), response.status, reply);
}

export async function request<Answer>(method: Method, path: string, body?: object): Promise<Answer> {
  return (await (await send(method, path, body)).json()) as Answer;
}

/** Asks for a change, and says whether it was made. A refusal is shown, not thrown. */
export async function command(method: 'POST' | 'PUT', path: string, body?: object): Promise<boolean> {
  try {
    await request(method, path, body);
    dismissFailure();
    return true;
  } catch (error) {
    showFailure(error);
    return false;
  }
}

export function showFailure(error: unknown): void {
  if (error instanceof Declined) return;
  if (!(error instanceof Refused)) {
    showMessage(t('unconfirmed', { reason: messageOf(error) }));
  } else if (error.status === 401) {
    askForToken();
  } else {
    showMessage(error.message);
  }
}

/** Keeps it only if the daemon takes it. */
export async function offerToken(offered: string): Promise<boolean> {
  token.value = offered;
  const isRight = await command('POST', 'token');
  if (isRight) Object.assign(tokenPrompt, { isOpen: false, complaint: '' });
  else token.value = undefined;
  return isRight;
}

/** For a drag: one request at a time, and of those that wait only the newest. */
export function newestOnly(): (path: string, body: object) => Promise<boolean> {
  let queue = Promise.resolve(true);
  let newest: object;
  return (path, body) => {
    newest = body;
    queue = queue.then(() => body === newest && command('PUT', path, body));
    return queue;
  };
}
