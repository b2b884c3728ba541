import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import type { Client, Controller, Lock } from './control.js';
import type { Journal } from './journal.js';
import { Reservation } from './reservation.js';

/** Who has a robot now. Whenever a controller's hold ends, the wheels stop. */
export class Tenure {
  readonly reservation: Reservation;
  /** An object for each time that it was taken, since one controller may take it again. */
  #hold: { readonly controller: Controller } | undefined;

  constructor(
    private readonly robotName: string,
    private readonly journal: Journal,
    private readonly stopWheels: () => void,
  ) {
    this.reservation = new Reservation(robotName);
  }

  get controller(): Controller | undefined {
    return this.#hold?.controller;
  }

  get isFree(): boolean {
    return !this.reservation.lock && (this.controller?.yields ?? true);
  }

  checkFree(client: Client | undefined): void {
    this.#refuse(client, this.reservation.objectionTo(client) ?? this.#objectionOfController());
  }

  lock(lock: Lock, keepsController: boolean): () => void {
    if (keepsController) {
      this.#refuse(lock.client, this.reservation.objectionTo(lock.client));
    } else {
      this.checkFree(lock.client);
      this.dismissController(`${lock.client.label} locked it`);
    }
    this.reservation.lock = lock;
    return () => {
      if (this.reservation.lock === lock) this.reservation.lock = undefined;
    };
  }

  /** Gives what tells whether this hold still lasts. */
  grant(controller: Controller): () => boolean {
    this.checkFree(controller.client);
    this.dismissController(`${controller.label} took it over`);
    const hold = (this.#hold = { controller });
    return () => this.#hold === hold;
  }

  release(reason: string): void {
    const { lock } = this.reservation;
    this.reservation.lock = undefined;
    this.dismissController(reason);
    lock?.onLost(reason);
  }

  dismissController(reason: string): void {
    const { controller } = this;
    if (!controller) return;
    this.letGo();
    controller.onLost?.(reason);
  }

  letGo(): void {
    this.#hold = undefined;
    this.stopWheels();
  }

  #objectionOfController(): Refusal | undefined {
    if (!this.controller || this.controller.yields) return undefined;
    const first = this.controller.isProgram ? 'Stop the program' : 'Wait until it lets go';
    const cure = `${first}, or free the robot with "robobridge release".`;
    return new Refusal(
      `${quote(this.robotName)} is busy: ${this.controller.label} holds it. ${cure}`,
      'busy',
    );
  }

  #refuse(client: Client | undefined, objection: Refusal | undefined): void {
    if (objection) throw this.journal.noteRefusal(this.robotName, client, objection);
  }
}
