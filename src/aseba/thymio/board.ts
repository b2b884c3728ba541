import { AT_REST, type Wheels } from '../../geometry/wheels.js';
import { clamp } from '../../support/numbers.js';
import { variableSpans, type Description } from '../description.js';
import { LED_VARIABLES, type LedNative } from '../leds.js';
import { payloadOf } from '../prox-comm.js';
import { valueOf } from '../vm/native.js';
import { type Button, BUTTONS } from './firmware.js';
import type { MainLoop } from './main-loop.js';
import type { Pace } from './pace.js';
import type { NamedWords, Peripherals } from './peripherals.js';

const MAX_TARGET = 1000;
/** A level robot (1 g reads 23) in a quiet room at 22 degrees Celsius. */
export const UNDISTURBED: NamedWords = { acc: [0, 0, 23], temperature: [220], 'mic.intensity': [0] };
/** Microseconds for which a noise stays in `mic.intensity`, so that a `prox` handler sees it too. */
const NOISE_LASTS = 100_000;
const ABSENT = new Int16Array(0);

/** A local event that comes at a fixed rate. Times are in microseconds. */
interface Periodic {
  readonly bit: number;
  readonly period: number;
  due: number;
}

interface Timer {
  readonly bit: number;
  period: number;
  elapsed: number;
}

/** Joins a Thymio's variables to its hardware, and raises its local events. */
export class Board {
  /** Until then buttons, taps, noises and the like change their variables, but raise no events. */
  programHasBegun = true;
  /** How often each event has come that is not periodic. */
  readonly raised = new Map<string, number>();
  readonly #peripherals: Peripherals;
  readonly #loop: MainLoop;
  readonly #views = new Map<string, Int16Array>();
  readonly #periodic: Record<keyof Pace['periods'], Periodic>;
  readonly #timers: readonly [Timer, Timer];
  readonly #ledVariables: { name: LedNative; wanted: Int16Array; shown: Int16Array }[];
  readonly #buttons: { readonly word: Int16Array; pressed: boolean }[];
  // These are used in every step, so they are looked up once.
  readonly #periods: Int16Array;
  readonly #target: Record<keyof Wheels, Int16Array>;
  readonly #speed: Record<keyof Wheels, Int16Array>;
  #driven = AT_REST;
  #now = 0;
  #noisyUntil = 0;

  constructor(
    description: Description,
    variables: Int16Array,
    peripherals: Peripherals,
    loop: MainLoop,
    { periods }: Pace,
  ) {
    this.#peripherals = peripherals;
    this.#loop = loop;
    for (const [name, { address, size }] of variableSpans(description))
      this.#views.set(name, variables.subarray(address, address + size));
    const periodic = (event: keyof Pace['periods']): Periodic => ({
      bit: loop.bitOf(event),
      period: periods[event],
      due: periods[event],
    });
    const timer = (event: string): Timer => ({ bit: loop.bitOf(event), period: 0, elapsed: 0 });
    this.#periodic = {
      motor: periodic('motor'),
      prox: periodic('prox'),
      buttons: periodic('buttons'),
      acc: periodic('acc'),
      temperature: periodic('temperature'),
    };
    this.#timers = [timer('timer0'), timer('timer1')];
    this.#periods = this.view('timer.period');
    this.#target = { left: this.view('motor.left.target'), right: this.view('motor.right.target') };
    this.#speed = { left: this.view('motor.left.speed'), right: this.view('motor.right.speed') };
    // V8 gives `map` another kind of list once it has compiled this, and would then compile the loop again.
    this.#buttons = Array.from(BUTTONS, (button) => ({
      word: this.view(`button.${button}`),
      pressed: false,
    }));
    this.#ledVariables = Array.from(LED_VARIABLES, (name) => ({
      name,
      wanted: this.view(name),
      shown: this.view(name).slice(),
    }));
  }

  /** In microseconds. */
  get untilMotorEvent(): number {
    return this.#periodic.motor.due - this.#now;
  }

  /** A variable's words, live. Empty if this firmware lacks it. */
  view(name: string): Int16Array {
    return this.#views.get(name) ?? ABSENT;
  }

  raise(event: string): void {
    this.raised.set(event, (this.raised.get(event) ?? 0) + 1);
    if (this.programHasBegun) this.#loop.raise(this.#loop.bitOf(event));
  }

  /** Every event's period begins now. */
  restartClock(): void {
    this.#now = this.#noisyUntil = 0;
    for (const periodic of Object.values(this.#periodic)) periodic.due = periodic.period;
    for (const timer of this.#timers) timer.period = 0;
  }

  readSensors(): void {
    this.#readSpeeds();
    this.#readInfrared();
    this.#readButtons();
    this.#readOtherSensors();
  }

  setButton(button: Button, pressed: boolean): void {
    const state = this.#buttons[BUTTONS.indexOf(button)];
    if (!state || state.pressed === pressed) return;
    state.pressed = pressed;
    this.#readButtons();
    this.raise(`button.${button}`);
  }

  hearNoise(intensity: number): void {
    const threshold = valueOf(this.view('mic.threshold'));
    this.view('mic.intensity').fill(intensity);
    this.#noisyUntil = this.#now + NOISE_LASTS;
    if (threshold !== 0 && intensity > threshold) this.raise('mic');
  }

  advance(microseconds: number): void {
    const { motor, prox, buttons, acc, temperature } = this.#periodic;
    const othersChange = this.#noisyUntil > 0 || this.#peripherals.hardware.otherSensors !== undefined;
    this.#now += microseconds;
    if (this.#raiseIfDue(motor)) this.#readSpeeds();
    if (this.#raiseIfDue(buttons)) this.#readButtons();
    if (this.#raiseIfDue(acc) && othersChange) this.#readOtherSensors();
    this.#raiseIfDue(temperature);
    if (this.#raiseIfDue(prox)) {
      this.#readInfrared();
      if (othersChange) this.#readOtherSensors();
      this.#transmit();
    }
    if (this.#peripherals.media.soundFinishes(microseconds)) this.raise('sound.finished');
    this.#runTimer(0, microseconds);
    this.#runTimer(1, microseconds);
  }

  applyOutputs(): void {
    const left = clamp(valueOf(this.#target.left), -MAX_TARGET, MAX_TARGET);
    const right = clamp(valueOf(this.#target.right), -MAX_TARGET, MAX_TARGET);
    if (left !== this.#driven.left || right !== this.#driven.right) {
      this.#driven = { left, right };
      this.#peripherals.hardware.drive?.(this.#driven);
    }
    for (const { name, wanted, shown } of this.#ledVariables) {
      if (sameWords(wanted, shown)) continue;
      shown.set(wanted);
      this.#peripherals.leds.set(name, wanted);
    }
  }

  #raiseIfDue(event: Periodic): boolean {
    if (this.#now < event.due) return false;
    event.due += event.period;
    this.#loop.raise(event.bit);
    return true;
  }

  #readSpeeds(): void {
    const { left, right } = this.#peripherals.hardware.speeds();
    this.#speed.left[0] = Math.round(left);
    this.#speed.right[0] = Math.round(right);
  }

  #readInfrared(): void {
    const { proximity, ground } = this.#peripherals.hardware.infrared();
    copyRounded(proximity, this.view('prox.horizontal'));
    copyRounded(ground, this.view('prox.ground.reflected'));
    copyRounded(ground, this.view('prox.ground.delta'));
  }

  #readButtons(): void {
    for (const { word, pressed } of this.#buttons) word[0] = Number(pressed);
  }

  #readOtherSensors(): void {
    if (this.#now >= this.#noisyUntil) this.#noisyUntil = 0;
    for (const [name, words] of Object.entries(this.#peripherals.hardware.otherSensors?.() ?? UNDISTURBED))
      if (name !== 'mic.intensity' || this.#noisyUntil === 0) copyRounded(words, this.view(name));
  }

  #transmit(): void {
    const { proxCommEnabled, hardware } = this.#peripherals;
    const payload = proxCommEnabled ? payloadOf(valueOf(this.view('prox.comm.tx'))) : undefined;
    if (payload !== undefined) hardware.transmit?.(payload);
  }

  /** A timer can be quicker than a step, and each of its events must run before the next would merge with it. */
  #runTimer(index: 0 | 1, microseconds: number): void {
    const timer = this.#timers[index];
    const period = valueOf(this.#periods, index);
    if (period !== timer.period) Object.assign(timer, { period, elapsed: 0 });
    if (period <= 0) return;
    timer.elapsed += microseconds;
    while (timer.elapsed >= 1000 * period && valueOf(this.#periods, index) === period) {
      timer.elapsed -= 1000 * period;
      this.#loop.raise(timer.bit);
      this.#loop.run();
    }
  }
}

function copyRounded(values: readonly number[], words: Int16Array): void {
  for (let index = 0; index < words.length; index++) words[index] = Math.round(values[index] ?? 0);
}

function sameWords(a: Int16Array, b: Int16Array): boolean {
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}
