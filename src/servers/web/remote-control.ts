import type { Lease } from '../../bridge/control.js';
import type { Pair } from '../../bridge/state.js';
import type { Cancel } from '../../support/clock.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { controlsOf, type WebOptions } from './options.js';

/** In seconds. A page speaks ten times a second while a key is down. */
const LONGEST_SILENCE = 0.4;

/** Drives one robot at a time for one client of the stream, for as long as that client keeps speaking. */
export class RemoteControl {
  #driving: { readonly robot: string; readonly lease: Lease } | undefined;
  #cancelDeadline: Cancel | undefined;

  constructor(
    readonly options: WebOptions,
    readonly address: string,
    readonly onLost: (refusal: Refusal) => void,
  ) {}

  drive(robot: string, [left, right]: Pair): void {
    if (this.#driving?.robot !== robot || !this.#driving.lease.held) {
      this.halt();
      this.#driving = { robot, lease: this.#take(robot) };
    }
    this.#driving.lease.setSpeed({ left, right });
    this.hold();
  }

  /** Repeats no speed, so a key that is still down cannot restart a robot that was stopped. */
  hold(): void {
    if (!this.#driving) return;
    const { robot, lease } = this.#driving;
    lease.renew();
    this.#cancelDeadline?.();
    this.#cancelDeadline = this.options.clock.after(LONGEST_SILENCE, () =>
      this.#lose(robot, `nothing came from here for ${LONGEST_SILENCE} s`),
    );
  }

  halt(): void {
    const lease = this.#driving?.lease;
    this.#driving = undefined;
    this.#cancelDeadline?.();
    lease?.release();
  }

  #take(robot: string): Lease {
    const controls = controlsOf(this.options);
    const { access } = this.options;
    if (controls.isPhysical(robot)) access.checkMayMove(this.address, robot);
    return controls.take(robot, {
      label: `viewer ${this.address}`,
      yields: false,
      timesOut: true,
      virtualOnly: !access.mayMove(this.address),
      onLost: (reason) => this.#lose(robot, reason),
    });
  }

  #lose(robot: string, reason: string): void {
    this.halt();
    this.onLost(new Refusal(`${quote(robot)} was stopped: ${reason}. Drive again to go on.`, 'conflict'));
  }
}
