import type { Lease } from '../../bridge/control.js';
import type { ArenaEvent } from '../../bridge/state.js';
import { authorize, type Principal } from '../../session/policy.js';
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
    readonly onLost: (refusal: Refusal) => void,
  ) {}

  drive({ robot, speed: [left, right] }: Drive, client: Principal): void {
    authorize(client, 'drive', { arena: this.options.controls, robot });
    if (this.#driving?.robot !== robot || !this.#driving.lease.held) {
      this.halt();
      const onLost = (reason: string): void => this.#lose(robot, reason);
      const lease = controlsOf(this.options).take(robot, {
        kind: 'driver',
        label: client.label,
        client,
        onLost,
      });
      this.#driving = { robot, lease };
      this.options.source.on('event', this.#onEvent);
    }
    this.#driving.lease.setSpeed({ left, right });
    this.keepAlive();
  }

  /** Repeats no speed, so a key that is still down cannot restart a robot that was stopped. */
  keepAlive(): void {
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

  #lose(robot: string, reason: string, mayBeMoving = false): void {
    this.halt();
    const news = mayBeMoving
      ? `could not be stopped: ${reason}. Pick it up.`
      : `was stopped: ${reason}. Drive again to go on.`;
    this.onLost(new Refusal(`${quote(robot)} ${news}`, 'conflict'));
  }
}
