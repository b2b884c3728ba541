import type { Device } from '../devices/device.js';
import type { Wheels } from '../geometry/wheels.js';
import type { Refusal } from '../support/errors.js';
import type { Client } from './control.js';
import { explainHalt, type HaltReason } from './reasons.js';
import type { BridgeOptions } from './settings.js';
import type { ArenaEvent } from './state.js';

const SECONDS_BETWEEN_REFUSALS = 2;

type Untimed<Event> = Event extends unknown ? Omit<Event, 'time'> : never;

/** Tells the log, the counters and whoever follows the arena's events what happens to robots. */
export class Journal {
  readonly safetyStops = new Map<string, number>();
  readonly #options: BridgeOptions;
  readonly #devices = new Map<string, Device>();
  readonly #refusedAt = new Map<string, number>();

  constructor(
    options: BridgeOptions,
    readonly note: (event: Untimed<ArenaEvent>) => void,
    /** A swarm sends so many commands that they become events only while someone listens. */
    readonly noteCommand: (robot: string, command: Wheels) => void,
  ) {
    this.#options = options;
  }

  followLink(robot: string, device: Device): void {
    this.#devices.set(robot, device);
    const noteLink = (detail: string): void =>
      this.note({ kind: 'link', robot, state: device.connection.state, detail });
    noteLink(device.spec.label);
    device.on('online', (driver) => noteLink(driver.description));
    device.on('offline', noteLink);
  }

  /** Gives the refusal back. A client that keeps trying is noted once in a while. */
  noteRefusal(robot: string, client: Client | undefined, refusal: Refusal): Refusal {
    const now = this.#options.clock.now();
    if (now - (this.#refusedAt.get(robot) ?? -Infinity) < SECONDS_BETWEEN_REFUSALS) return refusal;
    this.#refusedAt.set(robot, now);
    this.note({
      kind: 'refusal',
      robot,
      reason: `${client?.label ?? 'A request'} was refused: ${refusal.message}`,
    });
    return refusal;
  }

  noteEmergencyStop(by: string | undefined): void {
    this.#options.log.warn(
      `Emergency stop: every robot is halted until "robobridge resume".${by ? ` It was set by ${by}.` : ''}`,
    );
    this.#count(null, 'emergency stop', by ? { by } : {});
  }

  /** A real robot that was being driven has been stopped. */
  noteHalt(robot: string, reason: HaltReason, detail = explainHalt(reason, this.#options)): void {
    // That is reported once for all robots.
    if (reason === 'emergency stop') return;
    if (detail) this.#options.log.warn(`${robot} was stopped: ${detail.replace(/\.$/, '')}.`);
    const stopsAlone = this.#devices.get(robot)?.lastDriver?.stopsAloneAfter !== undefined;
    this.#count(robot, reason, reason === 'link lost' && !stopsAlone ? { mayBeMoving: true } : {});
  }

  /** A real robot that stands may not set out. Nothing was stopped, so nothing is counted. */
  noteHindrance(robot: string, reason: HaltReason): void {
    const explanation = explainHalt(reason, this.#options);
    if (explanation) this.#options.log.warn(`${robot} may not move: ${explanation}.`);
  }

  #count(robot: string | null, reason: HaltReason, more: { mayBeMoving?: boolean; by?: string }): void {
    this.safetyStops.set(reason, (this.safetyStops.get(reason) ?? 0) + 1);
    this.note({ kind: 'safety', robot, reason, ...more });
  }
}
