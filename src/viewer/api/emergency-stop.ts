import { showMessage } from '../messages.js';
import { t } from '../texts/viewer.js';
import { currentToken } from './token.js';

const RETRY_MILLISECONDS = 250;
const PATIENCE_MILLISECONDS = 2000;

/** Asks for the emergency stop again and again, until the daemon answers. */
export class EmergencyStop {
  /** It was pressed, and has not got through. */
  isOwed = false;
  #retry: number | undefined;

  async press(): Promise<void> {
    // The token only says who it was, so the stop must not fail on one that no header can hold.
    const headers = { Authorization: `Bearer ${currentToken()?.replace(/[^!-~]/g, '') ?? ''}` };
    const request = fetch('api/stop', {
      method: 'POST',
      headers,
      signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
    });
    const answer = await request.catch(() => undefined);
    clearTimeout(this.#retry);
    this.isOwed = !answer;
    if (!answer) this.#retry = window.setTimeout(() => void this.press(), RETRY_MILLISECONDS);
    else if (!answer.ok) showMessage(t('stopRefused', { status: answer.status }), { tone: 'bad' });
  }
}
