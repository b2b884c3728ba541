import { clamp } from '../support/numbers.js';

const BLINK_SECONDS = 3;
const BLINKS_PER_SECOND = 2;

/** `set` has gaps for the LEDs that no controller has set, which on a real Thymio show its sensors. */
type Show = (intensities: readonly number[], set: readonly (number | undefined)[]) => void;

/** A robot's LEDs as its controllers set them, and the blinking that identifies it for a while. */
export class Lights {
  readonly #wanted: (number | undefined)[];
  readonly #show: Show;
  #blink: { readonly began: number; lit: boolean } | undefined;

  constructor(count: number, show: Show) {
    this.#wanted = new Array<undefined>(count).fill(undefined);
    this.#show = show;
  }

  /** LEDs beyond a short list keep their value. */
  set(intensities: readonly number[]): void {
    intensities
      .slice(0, this.#wanted.length)
      .forEach((value, index) => (this.#wanted[index] = clamp(value, 0, 1)));
    this.refresh();
  }

  /** Like `set`, but an LED that stays dark does not count as set. */
  change(intensities: readonly number[]): void {
    intensities.forEach((value, index) => {
      if (value !== (this.#wanted[index] ?? 0)) this.#wanted[index] = value;
    });
    this.refresh();
  }

  get isBlinking(): boolean {
    return this.#blink !== undefined;
  }

  clear(): void {
    this.#wanted.fill(undefined);
    this.#blink = undefined;
    this.refresh();
  }

  /** Every robot's first LED is its most visible, and shows no sensor. */
  blink(now: number): void {
    this.#wanted[0] ??= 0;
    this.#blink = { began: now, lit: true };
    this.refresh();
  }

  tick(now: number): void {
    if (!this.#blink) return;
    const elapsed = now - this.#blink.began;
    const lit = (elapsed * BLINKS_PER_SECOND) % 1 < 0.5;
    if (elapsed >= BLINK_SECONDS) this.#blink = undefined;
    else if (lit === this.#blink.lit) return;
    else this.#blink.lit = lit;
    this.refresh();
  }

  refresh(): void {
    const blink = this.#blink && Number(this.#blink.lit);
    this.#show(
      this.#wanted.map((value) => blink ?? value ?? 0),
      this.#wanted.map((value) => (value === undefined ? value : (blink ?? value))),
    );
  }
}
