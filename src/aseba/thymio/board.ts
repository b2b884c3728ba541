import { AT_REST, type Wheels } from '../../geometry/wheels.js';
import { clamp } from '../../support/numbers.js';
import { variableSpans, type Description } from '../description.js';
import { LED_VARIABLES, type LedNative } from '../leds.js';
import { payloadOf } from '../prox-comm.js';
import { valueOf } from '../vm/native.js';
import type { Peripherals } from './peripherals.js';
import type { Scheduler } from './scheduler.js';

const STEP_MILLISECONDS = 10;

const MAX_TARGET = 1000;
/** A level robot (1 g reads 23) at 22 degrees Celsius. */
const LEVEL = [0, 0, 23];
const ROOM_TEMPERATURE = 220;
const ABSENT = new Int16Array(0);

interface Timer {
  readonly event: string;
  period: number;
  elapsed: number;
}

/** Joins a Thymio's variables to its hardware, and raises its local events at the firmware's rates. */
export class Board {
  readonly #views = new Map<string, Int16Array>();
  readonly #timers: Timer[] = ['timer0', 'timer1'].map((event) => ({ event, period: 0, elapsed: 0 }));
  readonly #ledVariables: { name: LedNative; wanted: Int16Array; shown: Int16Array }[];
  // These are used in every step, so they are looked up once.
  readonly #periods: Int16Array;
  readonly #target: Record<keyof Wheels, Int16Array>;
  readonly #speed: Record<keyof Wheels, Int16Array>;
  #driven = AT_REST;
  #milliseconds = 0;

  constructor(
    description: Description,
    variables: Int16Array,
    readonly peripherals: Peripherals,
    readonly scheduler: Scheduler,
  ) {
    for (const [name, { address, size }] of variableSpans(description))
      this.#views.set(name, variables.subarray(address, address + size));
    this.#periods = this.view('timer.period');
    this.#target = { left: this.view('motor.left.target'), right: this.view('motor.right.target') };
    this.#speed = { left: this.view('motor.left.speed'), right: this.view('motor.right.speed') };
    this.#ledVariables = LED_VARIABLES.map((name) => ({
      name,
      wanted: this.view(name),
      shown: this.view(name).slice(),
    }));
  }

  /** A variable's words, live. Empty if this firmware lacks it. */
  view(name: string): Int16Array {
    return this.#views.get(name) ?? ABSENT;
  }

  readSensors(): void {
    const { hardware } = this.peripherals;
    const ground = hardware.ground();
    this.view('prox.horizontal').set(hardware.proximity());
    this.view('prox.ground.reflected').set(ground);
    this.view('prox.ground.delta').set(ground);
    this.view('acc').set(LEVEL);
    this.view('temperature').fill(ROOM_TEMPERATURE);
  }

  step(): void {
    const { peripherals, scheduler } = this;
    this.#milliseconds = (this.#milliseconds + STEP_MILLISECONDS) % 1000;
    const speeds = peripherals.hardware.speeds();
    this.#speed.left[0] = Math.round(speeds.left);
    this.#speed.right[0] = Math.round(speeds.right);
    scheduler.raise('motor');
    if (this.#isDue(20)) scheduler.raise('buttons');
    if (this.#isDue(16)) scheduler.raise('acc');
    if (this.#isDue(1)) scheduler.raise('temperature');
    if (this.#isDue(10)) {
      this.readSensors();
      scheduler.raise('prox');
      const payload = peripherals.proxCommEnabled ? payloadOf(valueOf(this.view('prox.comm.tx'))) : undefined;
      if (payload !== undefined) peripherals.hardware.transmit?.(payload);
    }
    peripherals.soundMilliseconds -= STEP_MILLISECONDS;
    if (peripherals.soundMilliseconds <= 0) {
      peripherals.soundMilliseconds = Infinity;
      scheduler.raise('sound.finished');
    }
    this.#runTimers();
  }

  applyOutputs(): void {
    const left = clamp(valueOf(this.#target.left), -MAX_TARGET, MAX_TARGET);
    const right = clamp(valueOf(this.#target.right), -MAX_TARGET, MAX_TARGET);
    if (left !== this.#driven.left || right !== this.#driven.right) {
      this.#driven = { left, right };
      this.peripherals.hardware.drive(this.#driven);
    }
    for (const { name, wanted, shown } of this.#ledVariables) {
      if (sameWords(wanted, shown)) continue;
      shown.set(wanted);
      this.peripherals.leds.set(name, wanted);
    }
  }

  #isDue(hertz: number): boolean {
    return (this.#milliseconds * hertz) % 1000 < STEP_MILLISECONDS * hertz;
  }

  /** A timer can be quicker than a step, and each of its events must run before the next would merge with it. */
  #runTimers(): void {
    this.#timers.forEach((timer, index) => {
      const period = valueOf(this.#periods, index);
      if (period !== timer.period) Object.assign(timer, { period, elapsed: 0 });
      if (period <= 0) return;
      timer.elapsed += STEP_MILLISECONDS;
      for (; timer.elapsed >= period && valueOf(this.#periods, index) === period; timer.elapsed -= period) {
        this.scheduler.raise(timer.event);
        this.scheduler.run();
      }
    });
  }
}

function sameWords(a: Int16Array, b: Int16Array): boolean {
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}
