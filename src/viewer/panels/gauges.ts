import type { Pair } from '../../bridge/state.js';
import { clamp, round } from '../../support/numbers.js';
import { create, setText, type Tone } from '../dom.js';

function setFill(element: HTMLElement, share: number): void {
  element.style.setProperty('--fill', clamp(share, -1, 1).toFixed(3));
}

/** One row of the table of wheel speeds. */
export class SpeedRow {
  readonly #cells = [create('span', 'speed'), create('span', 'speed')];
  readonly element: HTMLElement;

  constructor(
    label: string,
    readonly tone: Tone,
  ) {
    this.element = create('div', '', create('small', '', label), ...this.#cells);
  }

  show(speeds: Pair | undefined, topSpeed: number): void {
    this.element.hidden = !speeds;
    this.#cells.forEach((cell, wheel) => {
      const speed = speeds?.[wheel] ?? 0;
      setText(cell, round(speed, 1).toFixed(1), this.tone);
      setFill(cell, speed / topSpeed);
    });
  }
}

/** One sensor's reading, in the world or in reality. */
class Bar {
  readonly column = create('i', '');
  readonly figure = create('span', '');

  constructor(tone: Tone) {
    this.column.dataset.tone = this.figure.dataset.tone = tone;
  }

  show(value: number | undefined, highest: number, applies: boolean): void {
    this.column.hidden = this.figure.hidden = !applies;
    setFill(this.column, (value ?? 0) / highest);
    setText(this.figure, value === undefined ? '–' : String(round(value, 0)));
  }
}

/** A bar for each sensor of one kind, with the real robot's beside it. */
export class SensorBars {
  readonly #gauges = create('div', 'gauges');
  readonly element: HTMLElement;
  #bars: { world: Bar; real: Bar }[] = [];

  constructor(caption: string) {
    this.element = create('figure', '', this.#gauges, create('figcaption', '', caption));
  }

  /** `real` is undefined for a virtual robot, and empty while a physical one's readings are stale. */
  show(highest: number, world: readonly number[], real?: readonly number[]): void {
    this.element.hidden = world.length === 0;
    if (world.length !== this.#bars.length) {
      this.element.style.flex = String(world.length);
      this.#bars = world.map(() => ({ world: new Bar('accent'), real: new Bar('good') }));
      const gauges = this.#bars.map(({ world, real }) =>
        create('div', 'gauge', create('div', '', world.column, real.column), world.figure, real.figure),
      );
      this.#gauges.replaceChildren(...gauges);
    }
    this.#bars.forEach((bars, sensor) => {
      bars.world.show(world[sensor], highest, true);
      bars.real.show(real?.[sensor], highest, real !== undefined);
    });
  }
}
