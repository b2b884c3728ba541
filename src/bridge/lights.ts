import { clamp } from '../support/numbers.js';

const BLINK_SECONDS = 3;
const BLINKS_PER_SECOND = 2;

/** A robot's LEDs as its controllers set them, and the blinking that identifies it for a while. */
export class Lights {
  readonly #wanted: number[];
  readonly #show: (intensities: readonly number[]) => void;
  #blink: { readonly began: number; lit: boolean } | undefined;

  constructor(count: number, show: (intensities: readonly number[]) => void) {
    this.#wanted = new Array<number>(count).fill(0);
    this.#show = show;
  }

  /** LEDs beyond a short list keep their value. */
  set(intensities: readonly number[]): void {
    intensities
      .slice(0, this.#wanted.length)
      .forEach((value, index) => (this.#wanted[index] = clamp(value, 0, 1)));
    this.refresh();
  }

  get isBlinking(): boolean {
    return this.#blink !== undefined;
  }

  clear(): void {
    this.#wanted.fill(0);
    this.#blink = undefined;
    this.refresh();
  }

  blink(now: number): void {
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
    const blink = this.#blink;
    this.#show(this.#wanted.map((value) => (blink ? Number(blink.lit) : value)));
  }
}
