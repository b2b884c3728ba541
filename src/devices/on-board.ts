import type { EventEmitter } from 'node:events';
import type { Leds } from '../aseba/leds.js';
import type { Button } from '../aseba/thymio/firmware.js';
import type { Media } from '../aseba/thymio/media.js';
import type { NamedWords } from '../aseba/thymio/peripherals.js';
import type { Wheels } from '../geometry/wheels.js';

export interface OnBoardEvents {
  /** Comes for each press and each release, however short and however many reports were lost. */
  button: [button: Button, pressed: boolean];
  tap: [];
  /** The sound level passed the threshold. */
  noise: [intensity: number];
  remoteControl: [address: number, command: number];
}

/** The parts of a real Thymio that a program in the daemon uses, apart from the motors. */
export interface OnBoard extends EventEmitter<OnBoardEvents> {
  /** The newest values of the robot's own variables, by the firmware's names. */
  readonly sensors: NamedWords;
  readonly heldButtons: readonly Button[];
  /** Measured, in cm/s. */
  readonly speeds: Wheels;
  readonly media: Media;
  setMicThreshold(threshold: number): void;
  /** `Driver.setLeds` shows white. Whenever it is given the intensities of these, it shows their colours. */
  setColors(leds: Leds): void;
}
