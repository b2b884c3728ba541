/** Seconds over which the rate is measured. */
const WINDOW = 2;
/** Seconds. Frames that piled up while ffmpeg started come in a burst. */
const OPENING = 0.4;
/** Seconds. A frame that is this much overdue was held up on its way, and so were those on its heels. */
const STALL = 0.15;
/** The share by which a camera's clock may be slower than ours. */
const DRIFT = 0.002;

/** Judges from their arrivals alone how fast a camera's frames come, and which of them are stale. */
export class FrameTiming {
  /** The highest rate that was kept up for a whole window. */
  bestRate = 0;
  #arrivals: number[] = [];
  #firstAt: number | undefined;
  #isCatchingUp = false;

  /** Frames a second. */
  get rate(): number {
    const span = (this.#arrivals.at(-1) ?? 0) - (this.#arrivals[0] ?? 0);
    return span > 0 ? (this.#arrivals.length - 1) / span : 0;
  }

  /** Says whether the frame that arrives now is as fresh as this camera's frames are. */
  admit(now: number): boolean {
    this.#firstAt ??= now;
    const interval = now - (this.#arrivals.at(-1) ?? now);
    const period = 1 / this.rate;
    const hasStalled = interval > period + STALL;
    this.#isCatchingUp = hasStalled || (this.#isCatchingUp && interval < period / 2);

    this.#arrivals = [...this.#arrivals.filter((time) => time >= now - WINDOW), now];
    if (now - this.#firstAt > WINDOW + OPENING) this.bestRate = Math.max(this.bestRate, this.rate);
    return now - this.#firstAt >= OPENING && !this.#isCatchingUp;
  }
}

/** Judges from the times that a camera has stamped on its frames how far their decoding has fallen behind. */
export class Backlog {
  #leastLag = Infinity;
  #lastStamp = -Infinity;
  #recent: { at: number; lag: number }[] = [];

  /** Seconds, at the least over a whole window. After a hiccup of the network, a fast machine catches up. */
  measure(stamp: number, now: number): number {
    // The camera's clock was set back, as when RTSP brings it into step with the sound.
    if (stamp < this.#lastStamp) [this.#leastLag, this.#recent] = [Infinity, []];
    this.#lastStamp = stamp;
    const lag = now * (1 - DRIFT) - stamp;
    this.#leastLag = Math.min(this.#leastLag, lag);
    this.#recent = [...this.#recent.filter(({ at }) => at >= now - WINDOW), { at: now, lag }];
    return Math.min(...this.#recent.map((frame) => frame.lag)) - this.#leastLag;
  }
}
