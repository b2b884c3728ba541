import type { Wheels } from '../geometry/wheels.js';

/** Someone on the network, who may drive a robot by hand or give it a program. */
export interface Client {
  /** Shown to users, such as "Thymio Suite 192.168.1.20". */
  readonly label: string;
  readonly address?: string;
  /** The group to which it says that it belongs. */
  readonly group?: string | undefined;
}

/** A client's claim on a robot, which lasts while it loads, stops and starts one program after another. */
export interface Lock {
  readonly client: Client;
  /** The robot was taken from it, and has been stopped. */
  onLost(reason: string): void;
}

/** Whoever drives a robot. */
export interface Controller {
  /** Shown to users, such as "RobWorld client 127.0.0.1:50412". */
  readonly label: string;
  /** On whose behalf it drives. The daemon's own controllers have none, and no group keeps them out. */
  readonly client?: Client | undefined;
  /** Whether it gives the robot up to any other controller that asks. */
  readonly yields: boolean;
  /** Whether a physical robot stops once this controller has been silent for the command timeout. */
  readonly timesOut: boolean;
  /** It would set the wheels again by itself, so a halt ends it. */
  readonly isProgram?: boolean;
  /** It gets no physical robot, and loses a robot that becomes one. */
  readonly virtualOnly?: boolean;
  /** A virtual robot keeps its speed when another controller takes it over from this one. */
  readonly handsOverSpeed?: boolean;
  /**
   * It may take a robot from a controller that does not yield, unless that is a program. That one keeps its lease,
   * whose speeds are dropped meanwhile, and gets the robot back at rest.
   */
  readonly borrows?: boolean;
  /** The robot was taken from it, and has been stopped. */
  onLost?(reason: string): void;
}

/** A controller's hold on a robot. Once that has ended, its methods do nothing. */
export interface Lease {
  readonly held: boolean;
  /** In cm/s. Dropped during an emergency stop, and while a physical robot is not online or is borrowed. */
  setSpeed(speeds: Wheels): void;
  /** Intensities from 0 to 1 in RobWorld's order. LEDs beyond a short list keep their value. */
  setLeds(intensities: readonly number[]): void;
  /** Shows that the controller is alive, which puts the command timeout off. */
  renew(): void;
  /** Stops the robot and frees it. */
  release(): void;
}
