import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../../support/errors.js';
import { writeInBackground } from '../../support/files.js';
import type { Log } from '../../support/log.js';
import { Turns } from '../../support/turns.js';

/** Writes the state folder's files off the control loop. While the disk is busy, only each file's newest content waits. */
export class StateWriter {
  readonly #waiting = new Map<string, string | Uint8Array>();
  readonly #turns = new Turns();

  /** `subject` begins the warning that it cannot be saved. */
  constructor(
    private readonly subject: string,
    private readonly log: Log,
  ) {}

  write(path: string, content: string | Uint8Array): void {
    if (!this.#waiting.has(path)) void this.#turns.take(() => this.#flush(path));
    this.#waiting.set(path, content);
  }

  untilWritten(): Promise<void> {
    return this.#turns.take(() => Promise.resolve());
  }

  async #flush(path: string): Promise<void> {
    const content = this.#waiting.get(path) ?? '';
    this.#waiting.delete(path);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeInBackground(path, content);
    } catch (error) {
      this.log.warn(`${this.subject} cannot be saved: ${messageOf(error)} Check --state-dir.`);
    }
  }
}
