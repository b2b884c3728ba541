import { unicodeEscape } from '../../support/text.js';

/** RobWorld's clients decode replies as Latin-1. */
export function toAsciiJson(reply: unknown): string {
  return JSON.stringify(reply).replace(/[\u007f-\uffff]/g, unicodeEscape);
}

/** The Python client's buffer holds 1,536 bytes, and an escaped character takes six. */
export function errorReply(message: string): { error: string } {
  let error = message;
  while (toAsciiJson(error).length > 1400) error = `${error.slice(0, -20)}...`;
  return { error };
}
