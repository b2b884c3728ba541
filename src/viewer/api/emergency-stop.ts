const RETRY_MILLISECONDS = 250;
const PATIENCE_MILLISECONDS = 2000;

/** Asks for the emergency stop again and again, until the daemon answers. */
export class EmergencyStop {
  /** It was pressed, and has not got through. */
  isOwed = false;
  #retry: number | undefined;

  press(): void {
    clearTimeout(this.#retry);
    // It needs no token, and must not fail on one that no header can hold.
    fetch('api/stop', { method: 'POST', signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) }).then(
      () => {
        clearTimeout(this.#retry);
        this.isOwed = false;
      },
      () => {
        clearTimeout(this.#retry);
        this.isOwed = true;
        this.#retry = window.setTimeout(() => this.press(), RETRY_MILLISECONDS);
      },
    );
  }
}
