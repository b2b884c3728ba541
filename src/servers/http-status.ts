import type { RefusalCode } from '../support/errors.js';

export const HTTP_STATUS: Readonly<Record<RefusalCode, number>> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  'wrong-method': 405,
  busy: 409,
  conflict: 409,
  'too-large': 413,
  'needs-websocket': 426,
  'too-frequent': 429,
  internal: 500,
  full: 503,
};
