import type { CameraProblem } from '../../bridge/camera-state.js';
import type { Journal } from '../../bridge/journal.js';
import type { Log } from '../../support/log.js';
import type { FrameNews } from '../messages.js';

/** Seconds that a problem with a marker must last to be logged. Hands cover markers all the time. */
const WORTH_A_LINE = 3;

/** Tells the log once of each problem, and of each fit, and the arena's events of each loss and return. */
export class CameraLog {
  #problems = new Map<string, { since: number; isLogged: boolean }>();
  #isFitted = false;
  #state: 'online' | 'offline' | undefined;

  constructor(
    readonly log: Log,
    readonly journal: Journal,
    readonly label: string,
  ) {}

  /** `frame` is undefined while the camera is lost. */
  follow(problems: readonly CameraProblem[], frame: FrameNews | undefined, now: number): void {
    const state = frame ? 'online' : 'offline';
    if (state !== this.#state) {
      const detail = frame ? `The camera ${this.label} sends pictures.` : (problems[0]?.message ?? '');
      this.journal.note({ kind: 'camera', state, detail });
    }
    this.#state = state;

    const entries = problems.map(({ code, marker, message }) => {
      const key = frame ? `${code} ${marker}` : message;
      const entry = this.#problems.get(key) ?? { since: now, isLogged: false };
      if (!entry.isLogged && (marker === null || now - entry.since >= WORTH_A_LINE)) {
        entry.isLogged = true;
        this.log.warn(message);
      }
      return [key, entry] as const;
    });
    this.#problems = new Map(entries);

    if (frame?.fit && !this.#isFitted) {
      const { height, tilt, error } = frame.fit;
      this.log.info(
        `The camera ${this.label} tracks the table: ${frame.size.join(' x ')} pixels, ${Math.round(height)} cm up, ` +
          `tilted by ${Math.round(tilt)}°. The fit's error is ${error.toFixed(2)} cm.`,
      );
    }
    this.#isFitted = Boolean(frame?.fit);
  }
}
