import type { Wheels } from '../geometry/wheels.js';
import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import type { Journal } from './journal.js';
import type { Lights } from './lights.js';

/** Someone on the network, who may drive a robot by hand or give it a program. */
export interface Client {
  /** Shown to users, such as "Thymio Suite 192.168.1.20". */
  readonly label: string;
  readonly address?: string;
  /** The group to which it says that it belongs. */
  readonly group?: string | undefined;
  /** It gets no real robot, and loses a robot that becomes one. */
  readonly virtualOnly?: boolean;
}

/** A client's claim on a robot, which lasts while it loads, stops and starts one program after another. */
export interface Lock {
  readonly client: Client;
  /** The robot was taken from it, and has been stopped. */
  onLost(reason: string): void;
}

interface Traits {
  /** It gives the robot up to any other controller that asks. */
  readonly yields?: boolean;
  /** A real robot stops once this controller has been silent for the command timeout. */
  readonly timesOut?: boolean;
  /** It would set the wheels again by itself, so a halt ends it. */
  readonly isProgram?: boolean;
}

const KINDS = {
  /** Sends speeds as it goes, such as a RobWorld client, the viewer or a script. */
  driver: { timesOut: true },
  /** Its speed stays until its next one, however long that takes. */
  console: {},
  program: { isProgram: true },
  /** A program that may hang, or a paused one whose wheels a client sets. */
  'timed program': { isProgram: true, timesOut: true },
  /** Has the robot only while nobody else wants it, such as the demo. */
  background: { yields: true, timesOut: true },
  /** Single HTTP requests. A virtual robot keeps its speed when another controller takes over. */
  requests: { yields: true, timesOut: true },
  /** Borrows the robot from a driver or the console, whose speeds are dropped until it gets the robot back at rest. */
  homing: {},
} satisfies Record<string, Traits>;

/** Whoever drives a robot. */
export interface Controller {
  readonly kind: keyof typeof KINDS;
  /** Shown to users, such as "RobWorld client 127.0.0.1:50412". */
  readonly label: string;
  /** On whose behalf it drives. The daemon's own controllers have none, and no group keeps them out. */
  readonly client?: Client | undefined;
  /** The robot was taken from it, and has been stopped. */
  onLost?(reason: string): void;
}

export function traitsOf(controller: Controller | undefined): Traits {
  return controller ? KINDS[controller.kind] : {};
}

export interface Group {
  readonly name: string;
  /** The computer on which the name was put on the robot. Its tools get in too, since most cannot name a group. */
  readonly address?: string | undefined;
}

/** Who may take a robot at all: the group whose name is on it, and the client that has locked it. */
export class Reservation {
  group: Group | undefined;
  lock: Lock | undefined;

  constructor(public robotName: string) {}

  /** Why this client may not have the robot, if it may not. */
  objectionTo(client: Client | undefined): Refusal | undefined {
    const { lock } = this;
    if (!lock || lock.client === client) return client && this.objectionOfGroupTo(client);
    return busy(this.robotName, `${lock.client.label} has locked it. Wait until it lets go`);
  }

  objectionOfGroupTo(client: Client): Refusal | undefined {
    if (!this.group || belongsTo(client, this.group)) return undefined;
    const found = `${quote(this.robotName)} is reserved for the group ${quote(this.group.name)}.`;
    return new Refusal(`${found} Take another robot, or clear the group’s name in the viewer.`, 'busy');
  }
}

function busy(robotName: string, why: string): Refusal {
  const cure = 'or free the robot with "robobridge release".';
  return new Refusal(`${quote(robotName)} is busy: ${why}, ${cure}`, 'busy');
}

/** A client that names a group is taken at its word, so that two groups can share one computer. */
export function belongsTo({ group, address }: Client, owner: Group): boolean {
  if (group === undefined) return address !== undefined && address === owner.address;
  return group.trim().toLowerCase() === owner.name.trim().toLowerCase();
}

/** What a lease may do to its robot. */
export interface Leased {
  readonly lights: Lights;
  obey(speeds: Wheels): void;
  noteHeard(): void;
  stop(): void;
}

/** One time that a controller holds a robot. Once that has ended, its methods do nothing. */
export class Lease {
  constructor(
    readonly controller: Controller,
    private readonly ownership: Ownership,
    private readonly robot: Leased,
  ) {}

  get held(): boolean {
    return this.ownership.lasts(this);
  }

  /** In cm/s. Dropped during an emergency stop, and while a physical robot is not online or is borrowed. */
  setSpeed(speeds: Wheels): void {
    this.renew();
    if (this.ownership.isInCommand(this)) this.robot.obey(speeds);
  }

  /** Intensities from 0 to 1 in RobWorld's order. LEDs beyond a short list keep their value. */
  setLeds(intensities: readonly number[]): void {
    this.renew();
    if (this.held) this.robot.lights.set(intensities);
  }

  /** Shows that the controller is alive, which puts the command timeout off. */
  renew(): void {
    if (this.held) this.robot.noteHeard();
  }

  /** Stops the robot and frees it. */
  release(): void {
    this.ownership.letGo(this);
  }
}

/** Who has a robot now. Whenever a lease ends, the wheels stop. */
export class Ownership {
  readonly reservation: Reservation;
  #lease: Lease | undefined;
  /** The lease from which the robot was borrowed, and to which it goes back. */
  #suspended: Lease | undefined;

  constructor(
    robotName: string,
    private readonly journal: Journal,
    private readonly robot: Leased,
  ) {
    this.reservation = new Reservation(robotName);
  }

  get controller(): Controller | undefined {
    return this.#lease?.controller;
  }

  /** Whether a controller waits to get the robot back. */
  get isBorrowed(): boolean {
    return this.#suspended !== undefined;
  }

  get isFree(): boolean {
    return !this.reservation.lock && !this.#isDriven;
  }

  checkFree(client: Client | undefined): void {
    this.#refuse(client, this.reservation.objectionTo(client) ?? this.#objectionOfController());
  }

  lock(lock: Lock, keepsController: boolean): () => void {
    if (keepsController) this.#refuse(lock.client, this.reservation.objectionTo(lock.client));
    else this.#clearFor(lock.client, `${lock.client.label} locked it`);
    this.reservation.lock = lock;
    return () => {
      if (this.reservation.lock === lock) this.reservation.lock = undefined;
    };
  }

  checkMayBorrow(client: Client | undefined): void {
    if (this.#canBeSuspended) this.#refuse(client, this.reservation.objectionTo(client));
    else this.checkFree(client);
  }

  grant(controller: Controller): Lease {
    if (controller.kind === 'homing' && this.#canBeSuspended) {
      this.checkMayBorrow(controller.client);
      this.#suspended = this.#lease;
      this.robot.stop();
    } else this.#clearFor(controller.client, `${controller.label} took it over`);
    return (this.#lease = new Lease(controller, this, this.robot));
  }

  lasts(lease: Lease): boolean {
    return this.#lease === lease || this.#suspended === lease;
  }

  /** False while another controller has borrowed the robot. */
  isInCommand(lease: Lease): boolean {
    return this.#lease === lease;
  }

  release(reason: string): void {
    const { lock } = this.reservation;
    this.reservation.lock = undefined;
    this.dismissController(reason);
    lock?.onLost(reason);
  }

  dismissController(reason: string): void {
    const [lease, suspended] = [this.#lease, this.#suspended];
    if (!lease) return;
    this.#lease = this.#suspended = undefined;
    this.robot.stop();
    lease.controller.onLost?.(reason);
    suspended?.controller.onLost?.(reason);
  }

  letGo(lease: Lease): void {
    if (this.#suspended === lease) this.#suspended = undefined;
    if (this.#lease !== lease) return;
    [this.#lease, this.#suspended] = [this.#suspended, undefined];
    this.robot.stop();
  }

  /** A program would set its old speeds again afterwards, and a controller that yields need not be kept. */
  get #canBeSuspended(): boolean {
    const { controller } = this;
    return this.#isDriven && !traitsOf(controller).isProgram && controller?.kind !== 'homing';
  }

  get #isDriven(): boolean {
    return this.controller !== undefined && !traitsOf(this.controller).yields;
  }

  #clearFor(client: Client | undefined, reason: string): void {
    this.checkFree(client);
    this.dismissController(reason);
  }

  #objectionOfController(): Refusal | undefined {
    if (!this.controller || !this.#isDriven) return undefined;
    const first = traitsOf(this.controller).isProgram ? 'Stop the program' : 'Wait until it lets go';
    return busy(this.reservation.robotName, `${this.controller.label} holds it. ${first}`);
  }

  #refuse(client: Client | undefined, objection: Refusal | undefined): void {
    if (objection) throw this.journal.noteRefusal(this.reservation.robotName, client, objection);
  }
}
