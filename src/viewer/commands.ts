import { messageOf } from '../support/errors.js';
import { byId, setText } from './dom.js';

const MESSAGE_MILLISECONDS = 6000;
const TOKEN_KEY = 'robobridge.token';

const tokenForm = byId('token-form');
const tokenField = byId('token', HTMLInputElement);
let messageTimer: number | undefined;

export function showMessage(text: string): void {
  const message = byId('message');
  setText(message, text);
  message.hidden = false;
  clearTimeout(messageTimer);
  messageTimer = window.setTimeout(() => (message.hidden = true), MESSAGE_MILLISECONDS);
}

export function showRefusal(error: string, status: number): void {
  if (status !== 401) return showMessage(error);
  showMessage(token() ? error : 'Changes to this arena need its token: the one given as --web-token.');
  tokenForm.hidden = false;
  tokenField.focus();
}

export function token(): string | undefined {
  return sessionStorage.getItem(TOKEN_KEY) ?? undefined;
}

/** Takes the token from the form, or from "#token=…", which it wipes from an address that a class may see. */
export function acceptTokens(): void {
  const takeFromAddress = (): void => {
    const encoded = /^#token=(.+)/.exec(location.hash)?.[1];
    if (!encoded) return;
    history.replaceState(null, '', location.pathname + location.search);
    // Unlike decodeURIComponent, this puts up with a lone %.
    const query = new URLSearchParams(`token=${encoded.replace(/[+&]/g, encodeURIComponent)}`);
    sessionStorage.setItem(TOKEN_KEY, query.get('token') ?? '');
  };
  takeFromAddress();
  addEventListener('hashchange', takeFromAddress);
  tokenForm.addEventListener('reset', () => (tokenForm.hidden = true));
  tokenForm.addEventListener('submit', (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN_KEY, tokenField.value.trim());
    tokenField.form?.reset();
    showMessage('The token is kept for this tab. Try your change again.');
  });
}

/** Asks the API for a change. A refusal is shown, not thrown. */
export async function command(method: 'POST' | 'PUT', path: string, body?: object): Promise<void> {
  try {
    // The stop must not fail on a token that no header can hold. A header holds bytes, one to a character.
    const bearer = path === 'stop' ? '' : String.fromCharCode(...new TextEncoder().encode(token()));
    const response = await fetch(`api/${path}`, {
      method,
      headers: { Authorization: `Bearer ${bearer}` },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(5000),
    });
    const { error } = (await response.json()) as { error?: string };
    if (error) showRefusal(error, response.status);
  } catch (error) {
    showMessage(`robobridge did not confirm this: ${messageOf(error)}. Check that it is running.`);
  }
}

/** For a drag: one request at a time, and of those that wait only the newest. */
export function newestOnly(): (path: string, body: object) => Promise<void> {
  let queue = Promise.resolve();
  let newest: object;
  return (path, body) => {
    newest = body;
    queue = queue.then(() => (body === newest ? command('PUT', path, body) : undefined));
    return queue;
  };
}
