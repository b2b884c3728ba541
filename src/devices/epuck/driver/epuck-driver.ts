import { EventEmitter } from 'node:events';
import { AT_REST, isAtRest, sameWheels, type Wheels } from '../../../geometry/wheels.js';
import type { Link, Watchdog } from '../../links/link.js';
import type { Clock } from '../../../support/clock.js';
import type { Driver, DriverEvents, DriverOptions, Sample } from '../../driver.js';
import type { Profile } from '../../profile.js';
import { toFirmwareUnits } from '../../units.js';
import { listen } from '../../listening.js';

/** Seconds without a sound report until the wheels wait, the command is dropped, and the link is given up. */
const PAUSE_AFTER = 0.65;
const HALT_AFTER = 1;
const LOST_AFTER = 3;
/** A longer pause between ticks is the host's fault, and the robot's replies may be waiting unread. */
const LONGEST_TICK = 0.05;
/** Closing a radio link drops what it has not yet sent, so the last stop gets this long to arrive. */
export const LONGEST_FAREWELL = 0.4;
/** Seconds of ticks after a stall in which commands are dropped, since they may have waited in a socket. */
const TIME_TO_DRAIN = 0.1;
const ROUNDING = 1e-6;
/** Steps a second. An e-puck2 takes no new speed until its step is over, so a slower wheel would stall it. */
const SLOWEST = 10;

const unlessTiny = (speed: number): number => (Math.abs(speed) < SLOWEST ? 0 : speed);

/** What the e-puck's three protocols share: the newest command, the watch for silence and stalls, the last stop. */
export abstract class EpuckDriver extends EventEmitter<DriverEvents> implements Driver {
  readonly profile: Profile;
  abstract readonly description: string;
  abstract readonly hasOdometry: boolean;

  protected readonly link: Link;
  protected readonly clock: Clock;
  /** In steps a second: what the wheels should do, and what they were last told. */
  #speeds = AT_REST;
  protected sent = AT_REST;
  /** The last speeds other than zero that the robot may have had since the last sample. */
  protected rolling = AT_REST;
  protected ring = false;
  /** Seconds since the last request, and since the last sample. */
  protected sinceRequest = Infinity;
  #silence = 0;
  #lastTick: number;
  #changed = false;
  readonly #watchdog: Watchdog | undefined;
  /** The watchdog has stopped the wheels, which the next tick reports. */
  #hasStalled = false;
  #toDrain = 0;
  #state: 'open' | 'lost' | 'closed' = 'open';
  #closing: Promise<void> | undefined;

  /** `stop` sets both speeds to zero, and gets no reply. */
  constructor(link: Link, { profile, clock }: DriverOptions, stop: Uint8Array) {
    super();
    this.link = link;
    this.profile = profile;
    this.clock = clock;
    this.#lastTick = clock.now();
    this.#watchdog = link.startWatchdog?.(stop, () => this.lose('its watchdog process has ended'));
    link.on('data', (bytes) => this.isOpen && this.receive(bytes));
    link.on('idle', () => this.flush());
    link.on('lost', (reason) => this.lose(reason));
  }

  abstract travelSince(previous: Driver): Wheels | undefined;
  protected abstract receive(bytes: Buffer): void;
  /** False while an earlier request is still unanswered. */
  protected abstract get ready(): boolean;
  /** Writes these speeds and `ring`, and asks for a report if the protocol needs that. */
  protected abstract request(speeds: Wheels): void;
  /** Writes zero speeds and nothing else. */
  protected abstract writeStop(): void;

  get isSilent(): boolean {
    return this.#silence > HALT_AFTER || this.#toDrain > 0;
  }

  get holdsBack(): boolean {
    return !sameWheels(this.#speeds, this.sent);
  }

  drive(speeds: Wheels): void {
    const { left, right } = toFirmwareUnits(this.profile, speeds);
    const next = { left: unlessTiny(left), right: unlessTiny(right) };
    this.#noticeStall();
    if (!this.isOpen || this.#hasStalled || this.#toDrain > 0 || sameWheels(next, this.#speeds)) return;
    if (!isAtRest(next)) this.#watchdog?.arm();
    this.#speeds = next;
    this.#changed = true;
    this.flush();
    this.#stopIfDue();
  }

  setLeds([ring = 0]: readonly (number | undefined)[]): void {
    if (this.ring === ring > 0) return;
    this.ring = ring > 0;
    this.#changed = true;
    this.flush();
  }

  tick(): void {
    if (!this.isOpen) return;
    const now = this.clock.now();
    const seconds = Math.min(now - this.#lastTick, LONGEST_TICK);
    this.#lastTick = now;
    this.sinceRequest += seconds;
    this.#silence += seconds;
    if (this.#silence > LOST_AFTER) return this.lose('it stopped answering. Check its battery and its range');
    this.#serveWatchdog(seconds);
    if (this.isSilent && !isAtRest(this.#speeds)) this.halt('it does not answer');
    this.flush();
    this.#stopIfDue();
  }

  close(): Promise<void> {
    this.#state = 'closed';
    return (this.#closing ??= this.farewell()
      .catch(() => undefined)
      .then(() => this.link.close()));
  }

  /** Stops the wheels for good. On a link that streams, three more reports show that the stop has had time. */
  protected farewell(): Promise<unknown> {
    let reports = 0;
    this.writeStop();
    return listen(this.link, this.clock, LONGEST_FAREWELL, () => ++reports > 2 || undefined);
  }

  protected get isOpen(): boolean {
    return this.#state === 'open';
  }

  /** Sends a request if there is news or a poll is due, and the link can take it. */
  protected flush(): void {
    this.#noticeStall();
    const due = this.#changed || this.sinceRequest + ROUNDING >= 1 / this.profile.pollRate;
    if (!due || !this.isOpen || !this.ready || this.link.busy) return;
    this.#changed = false;
    this.sinceRequest = 0;
    const speeds = this.#allowedSpeeds;
    this.request(speeds);
    this.sent = speeds;
    if (!isAtRest(this.sent)) this.rolling = this.sent;
    this.emit('wrote');
  }

  protected report(sample: Omit<Sample, 'ground'>): void {
    this.#changed ||= this.#silence > PAUSE_AFTER;
    this.#silence = 0;
    this.rolling = this.sent;
    this.emit('sample', { ...sample, ground: [] });
  }

  protected halt(reason: string): void {
    this.drive(AT_REST);
    this.emit('halted', reason);
  }

  protected lose(reason: string): void {
    if (!this.isOpen) return;
    this.#state = 'lost';
    this.emit('lost', reason);
  }

  /** Comes before any speed is written or changed, so that none from before a stall follows the watchdog's stop. */
  #noticeStall(): void {
    if (!this.#watchdog?.hasExpired) return;
    this.#watchdog.disarm();
    this.#hasStalled ||= !isAtRest(this.#speeds);
    this.#speeds = AT_REST;
    this.#stopIfDue();
  }

  #serveWatchdog(seconds: number): void {
    this.#noticeStall();
    this.#toDrain = this.#hasStalled ? TIME_TO_DRAIN : this.#toDrain - seconds;
    if (this.#hasStalled)
      this.emit('halted', 'robobridge or its script stood still, so the watchdog stopped it');
    this.#hasStalled = false;
    if (isAtRest(this.#speeds) && !this.link.busy) this.#watchdog?.disarm();
    else this.#watchdog?.feed();
  }

  /** A robot that cannot be heard is not kept going. */
  get #allowedSpeeds(): Wheels {
    return this.#silence > PAUSE_AFTER ? AT_REST : this.#speeds;
  }

  /** A stop waits for nothing. Only one can jump the queue, since the next must follow a request. */
  #stopIfDue(): void {
    if (!this.isOpen || !isAtRest(this.#allowedSpeeds) || isAtRest(this.sent)) return;
    this.writeStop();
    this.sent = AT_REST;
  }
}
