import type { Wheels } from '../../geometry/wheels.js';
import { Leds } from '../leds.js';
import type { Message } from '../messages.js';
import { nodeError } from '../vm/fault.js';
import type { RandomState } from '../vm/math.js';

/** The body that a Thymio node lives in. Every value is in the firmware's units. */
export interface ThymioHardware {
  /** Goes to every host. It may call back into the node. */
  send(message: Message): void;
  /** Called when the targets change. */
  drive(targets: Wheels): void;
  /** Read once a step. */
  speeds(): Wheels;
  /** Seven values and two, read ten times a second. */
  proximity(): ArrayLike<number>;
  ground(): ArrayLike<number>;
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
  /** Until `sound.finished`. Infinite in silence, and for a tone without end. */
  soundMilliseconds = Infinity;
  restartRequested = false;

  constructor(
    readonly hardware: ThymioHardware,
    public randomState: number,
  ) {}

  reset(): void {
    this.leds.clear();
    this.proxCommEnabled = false;
    this.soundMilliseconds = Infinity;
  }

  writeFlash(program?: readonly number[]): void {
    if (!this.hardware.writeFlash) throw nodeError('This Thymio has no flash memory to write to');
    this.hardware.writeFlash(program);
  }
}
