import { clamp } from '../support/numbers.js';

/** How many LEDs RobWorld's protocol numbers. */
export const LED_COUNT = 27;
const FULL_BRIGHTNESS = 32;

/**
 * For each LED native, RobWorld's index of the LED that each argument sets. The three channels of an RGB LED
 * share one index. The ground sensors' LEDs have none.
 */
export const LED_NATIVES = {
  'leds.circle': [7, 8, 9, 10, 11, 12, 13, 14],
  'leds.top': [0, 0, 0],
  'leds.bottom.right': [2, 2, 2],
  'leds.bottom.left': [1, 1, 1],
  // The native goes clockwise from the front; RobWorld goes up, down, left, right.
  'leds.buttons': [3, 6, 4, 5],
  'leds.prox.h': [15, 16, 17, 18, 19, 20, 21, 22],
  'leds.prox.v': [undefined, undefined],
  'leds.rc': [26],
  'leds.sound': [25],
  'leds.temperature': [23, 24],
} as const;

export type LedNative = keyof typeof LED_NATIVES;
export const LED_NATIVE_NAMES = Object.keys(LED_NATIVES) as readonly LedNative[];

/** From firmware 13 these are variables too, laid out in this order. */
export const LED_VARIABLES: readonly LedNative[] = [
  'leds.top',
  'leds.bottom.left',
  'leds.bottom.right',
  'leds.circle',
];

/** The arguments that make a native show RobWorld's intensities (0 to 1). RGB LEDs shine white. */
export function ledArguments(native: LedNative, intensities: readonly number[]): number[] {
  return LED_NATIVES[native].map((index) =>
    index === undefined ? 0 : Math.round(clamp(intensities[index] ?? 0, 0, 1) * FULL_BRIGHTNESS),
  );
}

/** The firmware's own numbers, which `_leds.set` takes, in the order of each native's arguments. */
const FIRMWARE_NUMBERS: Record<LedNative, readonly number[]> = {
  'leds.circle': [24, 25, 26, 27, 28, 36, 37, 31],
  'leds.top': [2, 3, 4],
  'leds.bottom.right': [11, 12, 13],
  'leds.bottom.left': [8, 9, 10],
  'leds.buttons': [32, 35, 33, 34],
  'leds.prox.h': [16, 17, 20, 21, 18, 19, 0, 1],
  'leds.prox.v': [22, 23],
  'leds.rc': [29],
  'leds.sound': [30],
  'leds.temperature': [38, 39],
};
const FIRMWARE_LED_COUNT = 40;

/** What a Thymio's LEDs show. */
export class Leds {
  /** Goes up whenever one of them changes. */
  revision = 0;
  /** Each native but `leds.top` ends a display of the firmware's own, such as that of the proximity sensors. */
  readonly called = new Set<LedNative>();
  readonly #brightness = new Uint8Array(FIRMWARE_LED_COUNT);

  /** From 0 to 1, in RobWorld's order. An RGB LED is as intense as its brightest channel. */
  get intensities(): number[] {
    const intensities = new Array<number>(LED_COUNT).fill(0);
    for (const native of LED_NATIVE_NAMES) {
      this.#levels(native).forEach((level, argument) => {
        const index = LED_NATIVES[native][argument];
        if (index !== undefined) intensities[index] = Math.max(intensities[index] ?? 0, level);
      });
    }
    return intensities;
  }

  /** Red, green and blue, from 0 to 1. */
  get topColor(): number[] {
    return this.#levels('leds.top');
  }

  set(native: LedNative, brightnesses: ArrayLike<number>): void {
    if (!this.called.has(native)) this.revision++;
    this.called.add(native);
    FIRMWARE_NUMBERS[native].forEach((led, argument) => this.setOne(led, brightnesses[argument] ?? 0));
  }

  /** A number that no LED has is ignored. */
  setOne(led: number, brightness: number): void {
    const before = this.#brightness[led];
    this.#brightness[led] = clamp(brightness, 0, FULL_BRIGHTNESS);
    if (this.#brightness[led] !== before) this.revision++;
  }

  /** As at a reset, which restarts every display but that of the buttons. */
  clear(): void {
    for (const native of this.called) if (native !== 'leds.buttons') this.called.delete(native);
    this.#brightness.forEach((_, led) => this.setOne(led, 0));
  }

  /** The arguments with which a native would show the same. */
  argumentsOf(native: LedNative): number[] {
    return FIRMWARE_NUMBERS[native].map((led) => this.#brightness[led] ?? 0);
  }

  #levels(native: LedNative): number[] {
    return this.argumentsOf(native).map((brightness) => brightness / FULL_BRIGHTNESS);
  }
}
