import { Preference } from '../preferences.js';

/** Kept until the tab is closed. */
export const token = new Preference('token', 'sessionStorage');

/** It outlasts the tab, since nobody can join again under a name that is in use. */
export const pupilToken = new Preference('pupil-token');

export const currentToken = (): string | undefined => token.value ?? pupilToken.value;

/** Whether the page asks for the token, and what was wrong with the last one. */
export const tokenPrompt = { isOpen: false, takesFocus: true, complaint: '', isForPupil: false };

export function askForToken({ takesFocus = true } = {}): void {
  // A pupil who was removed is about to be asked to join again.
  if (tokenPrompt.isForPupil) return;
  Object.assign(tokenPrompt, { isOpen: true, takesFocus });
  if (token.value !== undefined) tokenPrompt.complaint = 'That token is wrong.';
  token.value = undefined;
}

/** Takes the token from "#token=…", and wipes it from an address that a class may see. */
export function takeTokenFromAddress(): string | undefined {
  const encoded = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!encoded) return undefined;
  history.replaceState(null, '', location.pathname + location.search);
  // Unlike decodeURIComponent, this puts up with a lone %.
  return new URLSearchParams(`token=${encoded.replace(/[+&]/g, encodeURIComponent)}`).get('token') ?? '';
}
