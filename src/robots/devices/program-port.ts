import type { EventEmitter } from 'node:events';
import type { Message } from '../../aseba/messages.js';
import type { Wheels } from '../../geometry/wheels.js';

/**
 * A program controls the robot while it is `paused` (which includes freshly uploaded) or `running`, and the
 * wheels turn only while it runs. A `stopped` one can be inspected and run again, but holds nothing.
 */
export type ProgramState = 'none' | 'paused' | 'running' | 'stopped';

export type Range = readonly [lowest: number, highest: number];

/** In cm/s, as `forwardPart` and `turningPart` split wheel speeds. A range without 0 moves the robot. */
export interface SpeedLimits {
  readonly forward: Range;
  readonly turning: Range;
}

export interface ProgramPortEvents {
  /** For every client of this robot. */
  message: [message: Message];
  /** The program is no longer paused or running, and the wheels have been stopped. */
  ended: [reason: string];
  /** A client wrote motor targets while no program controls the robot. Nothing has been sent to it. */
  targets: [speeds: Wheels];
  /** Comes ten times a second while the program has `prox.comm` on. */
  transmit: [value: number];
}

/**
 * A physical robot as Aseba clients should see it: protocol 5, shadowed sensors and motors, no flash. Who may
 * control the robot is for the caller to decide, before `receive`.
 *
 * While a program controls the robot, `Driver.drive` acts as limits that leave no choice.
 */
export interface ProgramPort extends EventEmitter<ProgramPortEvents> {
  /** The id under which clients know the robot. Set it before the first message. */
  nodeId: number;
  readonly state: ProgramState;
  /** In cm/s: what the running program asks of the wheels, before the limits. */
  readonly wanted: Wheels;

  /** Takes a client's message. One that is refused is answered with an error that clients show. */
  receive(message: Message): void;
  /** What programs read, in firmware units. Keep it up to date, also before a program is uploaded. */
  setReadings(readings: { readonly proximity: readonly number[]; readonly ground: readonly number[] }): void;
  /** Until this is called, and again once the program has ended, the limits allow no motion. */
  setLimits(limits: SpeedLimits): void;
  /** Raises `prox.comm`, with how strongly each of the seven sensors saw the value. */
  hear(value: number, intensities: readonly number[]): void;
  tap(): void;
  /** Stops the wheels, takes the program off the robot, and shows the reason to clients. */
  end(reason: string): void;
}
