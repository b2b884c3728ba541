import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import type { Client, Controller, Lock } from './control.js';
import type { Journal } from './journal.js';
import { Reservation } from './reservation.js';

/** An object for each time that a robot was taken, since one controller may take it again. */
export interface Hold {
  readonly controller: Controller;
}

/** Who has a robot now. Whenever a controller's hold ends, the wheels stop. */
export class Tenure {
  readonly reservation: Reservation;
  #hold: Hold | undefined;
  /** The hold from which the robot was borrowed, and to which it goes back. */
  #suspended: Hold | undefined;

  constructor(
    robotName: string,
    private readonly journal: Journal,
    private readonly stopWheels: () => void,
  ) {
    this.reservation = new Reservation(robotName);
  }

  get controller(): Controller | undefined {
    return this.#hold?.controller;
  }

  /** Whether a controller waits to get the robot back. */
  get isBorrowed(): boolean {
    return this.#suspended !== undefined;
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

  checkMayBorrow(client: Client | undefined): void {
    if (this.#canBeSuspended) this.#refuse(client, this.reservation.objectionTo(client));
    else this.checkFree(client);
  }

  grant(controller: Controller): Hold {
    if (controller.borrows && this.#canBeSuspended) {
      this.checkMayBorrow(controller.client);
      this.#suspended = this.#hold;
      this.stopWheels();
    } else {
      this.checkFree(controller.client);
      this.dismissController(`${controller.label} took it over`);
    }
    return (this.#hold = { controller });
  }

  lasts(hold: Hold): boolean {
    return this.#hold === hold || this.#suspended === hold;
  }

  /** False while another controller has borrowed the robot. */
  isInCommand(hold: Hold): boolean {
    return this.#hold === hold;
  }

  release(reason: string): void {
    const { lock } = this.reservation;
    this.reservation.lock = undefined;
    this.dismissController(reason);
    lock?.onLost(reason);
  }

  dismissController(reason: string): void {
    const [hold, suspended] = [this.#hold, this.#suspended];
    if (!hold) return;
    this.#hold = this.#suspended = undefined;
    this.stopWheels();
    hold.controller.onLost?.(reason);
    suspended?.controller.onLost?.(reason);
  }

  letGo(hold: Hold): void {
    if (this.#suspended === hold) this.#suspended = undefined;
    if (this.#hold !== hold) return;
    [this.#hold, this.#suspended] = [this.#suspended, undefined];
    this.stopWheels();
  }

  /** A program would set its old speeds again afterwards, and a controller that yields need not be kept. */
  get #canBeSuspended(): boolean {
    const { controller } = this;
    return controller?.yields === false && !controller.isProgram && !controller.borrows;
  }

  #objectionOfController(): Refusal | undefined {
    if (!this.controller || this.controller.yields) return undefined;
    const first = this.controller.isProgram ? 'Stop the program' : 'Wait until it lets go';
    const cure = `${first}, or free the robot with "robobridge release".`;
    return new Refusal(
      `${quote(this.reservation.robotName)} is busy: ${this.controller.label} holds it. ${cure}`,
      'busy',
    );
  }

  #refuse(client: Client | undefined, objection: Refusal | undefined): void {
    if (objection) throw this.journal.noteRefusal(this.reservation.robotName, client, objection);
  }
}
