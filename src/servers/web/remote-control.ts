import type { Lease } from '../../bridge/control.js';
import type { ArenaEvent } from '../../bridge/state.js';
import type { Cancel } from '../../support/clock.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { controlsOf, type WebOptions } from './options.js';
import type { Drive } from './protocol.js';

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

  drive({ robot, speed: [left, right], group }: Drive): void {
    if (this.#driving?.robot !== robot || !this.#driving.lease.held) {
      this.halt();
      this.#driving = { robot, lease: this.#take(robot, group) };
      this.options.source.on('event', this.#onEvent);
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
    this.options.source.off('event', this.#onEvent);
    lease?.release();
  }

  /** A driver who was not told of a halt would undo it with the next change of direction. */
  readonly #onEvent = (event: ArenaEvent): void => {
    const robot = this.#driving?.robot;
    if (robot === undefined) return;
    if (event.kind === 'reset') this.#lose(robot, 'the arena was reset');
    else if (event.kind === 'safety' && event.robot === robot)
      this.#lose(robot, event.reason, event.mayBeMoving);
  };

  #take(robot: string, group: string | undefined): Lease {
    const controls = controlsOf(this.options);
    const { access } = this.options;
    if (controls.isPhysical(robot)) access.checkMayMove(this.address, robot);
    const label = `viewer ${this.address}`;
    return controls.take(robot, {
      label,
      kind: 'driver',
      client: { label, address: this.address, group, virtualOnly: !access.mayMove(this.address) },
      onLost: (reason) => this.#lose(robot, reason),
    });
  }

  #lose(robot: string, reason: string, mayBeMoving = false): void {
    this.halt();
    const news = mayBeMoving
      ? `could not be stopped: ${reason}. Pick it up.`
      : `was stopped: ${reason}. Drive again to go on.`;
    this.onLost(new Refusal(`${quote(robot)} ${news}`, 'conflict'));
  }
}
