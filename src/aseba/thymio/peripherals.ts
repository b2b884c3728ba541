import type { Wheels } from '../../geometry/wheels.js';
import { Leds } from '../leds.js';
import type { Message } from '../messages.js';
import { nodeError } from '../vm/fault.js';
import type { RandomState } from '../vm/math.js';
import { type Media, type MediaCall, type MediaResult, SimulatedMedia } from './media.js';

/** The words of some of a Thymio's variables, by name. */
export type NamedWords = Readonly<Record<string, readonly number[]>>;

/** The body that a Thymio node lives in. Every value is in the firmware's units. */
export interface ThymioHardware {
  /** Goes to every host. It may call back into the node. */
  send(message: Message): void;
  /** Called when the targets change. */
  drive?(targets: Wheels): void;
  /** Read for each `motor` event. */
  speeds(): Wheels;
  /** Seven values and two, read for each `prox` event. */
  infrared(): { readonly proximity: readonly number[]; readonly ground: readonly number[] };
  /** Such as `acc`, read for each `acc` and `prox` event. Without it the robot is level, in a quiet room. */
  otherSensors?(): NamedWords;
  /** Without it there is no card and no loudspeaker. */
  readonly media?: Media | undefined;
  /** What `_system.settings.*` read and write. Without it they give 0 and do nothing. */
  readonly settings?: Int16Array;
  /** Called ten times a second while `prox.comm` is on. Pass it to `hear` of the nodes in sight. */
  transmit?(value: number): void;
  /** Stores a program, or else a setting. Without it, the node refuses with an error. */
  writeFlash?(program?: readonly number[]): void;
  /** The node has switched itself off and on, as a host or its program asked. */
  restarted?(): void;
}

/** What a Thymio's natives act on. */
export class Peripherals implements RandomState {
  readonly leds = new Leds();
  proxCommEnabled = false;
  restartRequested = false;
  readonly #noMedia = new SimulatedMedia();
  #awaited: MediaCall | undefined;

  constructor(
    readonly hardware: ThymioHardware,
    public randomState: number,
  ) {}

  get media(): Media {
    return this.hardware.media ?? this.#noMedia;
  }

  get isWaiting(): boolean {
    return this.#awaited !== undefined;
  }

  reset(): void {
    this.leds.clear();
    this.proxCommEnabled = false;
    this.#awaited = undefined;
    this.media.reset();
  }

  /** A result that comes after a reset is dropped, since its variables belong to another run by then. */
  callMedia(call: MediaCall, takeResult?: (result: MediaResult) => void): void {
    this.#awaited = call;
    this.media.call(call, (result) => {
      if (this.#awaited !== call) return;
      this.#awaited = undefined;
      takeResult?.(result);
    });
  }

  writeFlash(program?: readonly number[]): void {
    if (!this.hardware.writeFlash) throw nodeError('This Thymio has no flash memory to write to');
    this.hardware.writeFlash(program);
  }
}
