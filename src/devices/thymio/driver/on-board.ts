import { EventEmitter } from 'node:events';
import { COUNT_BITS, COUNTED_EVENTS, type GuardMemory } from '../../../aseba/guard/memory.js';
import { countGain, type Report } from '../../../aseba/guard/report.js';
import {
  LED_COUNT,
  LED_NATIVE_NAMES,
  LED_NATIVES,
  ledArguments,
  type LedNative,
  type Leds,
} from '../../../aseba/leds.js';
import { type Button, BUTTONS } from '../../../aseba/thymio/firmware.js';
import type { NamedWords } from '../../../aseba/thymio/peripherals.js';
import { AT_REST, type Wheels } from '../../../geometry/wheels.js';
import type { OnBoard, OnBoardEvents } from '../../on-board.js';
import type { CommandWriter } from './command-writer.js';
import { RemoteMedia } from './remote-media.js';

/** Turns the guard's reports into a robot's events, and a program's outputs into orders. */
export class ThymioOnBoard extends EventEmitter<OnBoardEvents> implements OnBoard {
  sensors: NamedWords = {};
  speeds = AT_REST;
  readonly media: RemoteMedia;
  readonly #writer: CommandWriter;
  readonly #held = new Set<Button>();
  #counts: Pick<Report, 'buttons' | 'events'> = { buttons: 0, events: 0 };
  readonly #intensities = new Array<number>(LED_COUNT).fill(0);
  /** Those that a controller has used. The LEDs of the others go on showing the robot's sensors. */
  readonly #natives = new Set<LedNative>();
  #colors: { readonly intensities: string; readonly words: readonly number[] } | undefined;

  constructor(
    memory: GuardMemory,
    writer: CommandWriter,
    readonly nodeId: number,
  ) {
    super();
    this.#writer = writer;
    this.media = new RemoteMedia(memory, (words) => writer.setCall(words));
  }

  get heldButtons(): Button[] {
    return [...this.#held];
  }

  setMicThreshold(threshold: number): void {
    this.#writer.setMicThreshold(threshold);
  }

  setColors(leds: Leds): void {
    const words = LED_NATIVE_NAMES.flatMap((native) => leds.argumentsOf(native));
    this.#colors = { intensities: leds.intensities.join(), words };
    for (const native of LED_NATIVE_NAMES)
      if (leds.called.has(native) || leds.argumentsOf(native).some(Boolean)) this.#natives.add(native);
  }

  setLeds(intensities: readonly (number | undefined)[]): void {
    const all = this.#intensities;
    all.forEach((value, index) => (all[index] = intensities[index] ?? value));
    for (const native of LED_NATIVE_NAMES)
      if (LED_NATIVES[native].some((index) => intensities[index ?? -1] !== undefined))
        this.#natives.add(native);
    if (this.#natives.size === 0) return;
    const toSet = LED_NATIVE_NAMES.reduce(
      (bits, native, bit) => bits | (Number(this.#natives.has(native)) << bit),
      0,
    );
    const colored = this.#colors?.intensities === all.join() ? this.#colors.words : undefined;
    this.#writer.setLeds([
      ...(colored ?? LED_NATIVE_NAMES.flatMap((native) => ledArguments(native, all))),
      toSet,
    ]);
  }

  /** The guard is about to be replaced, and the new one counts from 0. */
  restart(): void {
    this.#counts = { buttons: 0, events: 0 };
    for (const button of this.heldButtons) this.#toggle(button);
    this.media.dropCalls();
  }

  takeReport(report: Report, speeds: Wheels): void {
    const { targets } = this.#writer;
    const earlier = this.#counts;
    this.#counts = report;
    this.speeds = speeds;
    const {
      'rc5.address': [address = 0] = [],
      'rc5.command': [command = 0] = [],
      ...sensors
    } = report.sensors;
    this.sensors = {
      ...sensors,
      _id: [this.nodeId],
      _vbat: [report.battery / 2, report.battery / 2],
      'motor.left.target': [targets.left],
      'motor.right.target': [targets.right],
    };
    BUTTONS.forEach((button, index) => {
      const changes = countGain(earlier.buttons, report.buttons, index, COUNT_BITS.buttons);
      for (let change = 0; change < changes; change++) this.#toggle(button);
    });
    const came = (event: (typeof COUNTED_EVENTS)[number]): boolean =>
      countGain(earlier.events, report.events, COUNTED_EVENTS.indexOf(event), COUNT_BITS.events) > 0;
    if (came('tap')) this.emit('tap');
    if (came('mic')) this.emit('noise', report.noise);
    if (came('rc5')) this.emit('remoteControl', address, command);
    if (came('sound.finished')) this.media.noteSoundFinished();
    this.media.takeReport(report);
  }

  #toggle(button: Button): void {
    if (!this.#held.delete(button)) this.#held.add(button);
    this.emit('button', button, this.#held.has(button));
  }
}
