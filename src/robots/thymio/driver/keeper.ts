import { EventEmitter } from 'node:events';
import type { Code } from '../../../aseba/guard/assembler.js';
import type { GuardMemory } from '../../../aseba/guard/memory.js';
import { type Message, type MessageBody, type MessageOf, STEP_MODE } from '../../../aseba/messages.js';
import { messageOf } from '../../../support/errors.js';
import type { Sample } from '../../devices/driver.js';
import type { Profile } from '../../devices/profile.js';
import type { Channel } from './channel.js';
import { Odometer } from './odometer.js';
import { Orders, TICK_SLACK } from './orders.js';
import { Polls } from './polls.js';
import { LONGEST_FREEZE, Pulse } from './pulse.js';
import { type Readings, readingsOf, SensorPolls } from './readings.js';
import { type Timing, timingOf } from './timing.js';
import { upload } from './upload.js';

/** A longer gap between ticks is our own stall, and says nothing about the robot. */
const LONGEST_TICK = 0.05;
/** No heartbeat will follow to make good the loss of one. */
const LAST_BRAKES_BY_RADIO = 3;
/** On the radio, one read in this many may go to the variables that clients watch. */
const CLIENTS_RADIO_TURN = 3;

/** Seconds. A reset zeroes the sensors' variables, which then read as a table's edge until their next 10 Hz turn. */
export const SENSORS_BLIND = 0.13;

const FAULTS = {
  gone: 'it restarted',
  frozen: `its dead-man’s switch stopped running, as it does when a handler takes over ${LONGEST_FREEZE} s`,
};

export interface KeeperEvents {
  sample: [sample: Sample];
  /** The wheels have been stopped. `needsLoad` says that the guard no longer runs. */
  fault: [reason: string, needsLoad: boolean];
  travelLost: [];
  skipped: [bytes: number];
  lost: [reason: string];
}

/** Keeps the guard on one robot: loads it, feeds it, reads its reports and notices when it fails. */
export class GuardKeeper extends EventEmitter<KeeperEvents> {
  readonly timing: Timing;
  readonly orders: Orders;
  readonly odometer: Odometer;
  /** Asked for a read whenever the link has room for one. */
  readForClients: () => MessageBody[] = () => [];
  readonly #pulse: Pulse;
  readonly #reports: Polls;
  readonly #sensors: SensorPolls;
  /** While `suspended`, the VM is stopped or being debugged, and the wheels are held still. */
  #state: 'loading' | 'suspended' | 'running' | 'ended' = 'suspended';
  #tasks = Promise.resolve();
  #roundTrip = 0;
  #resetAt = -Infinity;
  #silence = 0;
  #lastTick: number;
  #nextPoll = -Infinity;
  #turns = 0;

  constructor(
    readonly channel: Channel,
    readonly memory: GuardMemory,
    readonly profile: Profile,
  ) {
    super();
    this.timing = timingOf(profile);
    this.orders = new Orders(channel, memory, this.timing);
    this.odometer = new Odometer(profile);
    this.#pulse = new Pulse(this.timing);
    this.#reports = new Polls(channel, memory.reportStart, memory.reportSize);
    this.#sensors = new SensorPolls(channel, memory);
    this.#lastTick = channel.clock.now();
    channel.on('message', (message) => this.#receive(message));
    channel.on('idle', () => this.flush());
    channel.on('lost', (reason) => this.#lose(reason));
  }

  /** Runs a conversation with the robot after those that were asked for earlier. If it fails, all is lost. */
  enqueue(task: () => Promise<void>): void {
    this.#tasks = this.#tasks
      .then(() => (this.#state === 'ended' ? undefined : task()))
      .catch((error: unknown) => this.#lose(messageOf(error)));
  }

  /**
   * Brakes because the guard is about to stop, or stopped `delay` seconds ago. `then` leaves in the same
   * write as the brake.
   */
  suspend(delay: number, ...then: MessageBody[]): void {
    // Once we are gone, only a guard that runs holds the wheels.
    if (this.#state === 'ended') return;
    if (this.#state === 'running') this.#state = 'suspended';
    this.odometer.beginCoast(this.channel.clock.now(), delay);
    this.channel.send(...this.orders.brake(), ...then);
  }

  /** The same, when the robot has just told us that its VM halted. */
  noteHalt(): void {
    this.suspend(this.#roundTrip);
  }

  /** Replaces the program, or without one only resets it. Either way it then waits for `run`. */
  async load(program: Code | undefined, extras: readonly number[]): Promise<void> {
    const { channel, memory } = this;
    const stage = 'while its dead-man’s switch was set up';
    this.suspend(0, channel.command('stop'));
    this.#enter('loading');
    await channel.request(stage, [channel.command('stop')], 'executionState', isStepping);
    await channel.writeSurely(stage, memory.real.targets, [0, 0]);
    if (this.odometer.latest) {
      const last = memory.readReport(await channel.fetch(stage, memory.reportStart, memory.reportSize));
      if (last) this.odometer.accept(last);
    }
    if (program) await upload(channel, program, this.timing.isRadio);
    else await channel.request(stage, [channel.command('reset')], 'executionState', isStepping);
    this.#resetAt = channel.clock.now();

    // Only some firmware clears the variables at a reset.
    const block = memory.freshBlock(this.#pulse.newSignature());
    this.orders.key = 0;
    this.orders.setExtras(extras);
    await channel.writeSurely(stage, memory.start, block);
    await channel.writeSurely(stage, memory.at.age, this.orders.words);
    this.odometer.restart(memory.readReport(block.slice(memory.reportStart - memory.start)));
    this.#enter('suspended');
  }

  async run(): Promise<void> {
    const { channel } = this;
    await channel.request(
      'when told to run',
      [channel.command('run')],
      'executionState',
      (state) => !isStepping(state),
    );
  }

  /** The VM has been told to run, so from now on the guard's count has to advance. */
  expectRuns(): void {
    const now = this.channel.clock.now();
    this.#pulse.noteRun(now);
    this.odometer.endCoast(now);
    this.#enter('running');
  }

  tick(): void {
    const now = this.channel.clock.now();
    this.#silence += Math.min(now - this.#lastTick, LONGEST_TICK);
    this.#lastTick = now;
    const { longestSilence } = this.timing;
    if (this.#silence > longestSilence) this.#lose(`it has not answered for ${longestSilence} s`);
    this.flush(true);
  }

  /** Sends what is due, unless the link is busy. */
  flush(isTick = false): void {
    if (this.#state === 'loading' || this.#state === 'ended' || this.channel.busy) return;
    const now = this.channel.clock.now();
    // A tick that found the link busy still counts once it is free.
    const isTicking = isTick || now - this.#lastTick < LONGEST_TICK;
    const messages = this.orders.due(isTicking, this.#state === 'running' && this.#pulse.isSteady(now));
    if (isTicking && now + TICK_SLACK >= this.#nextPoll) {
      this.#nextPoll = Math.max(this.#nextPoll, now - TICK_SLACK) + this.timing.pollPeriod;
      messages.push(...this.#nextReads());
    }
    if (messages.length > 0) this.channel.send(...messages);
  }

  /** Brakes, and sends nothing more of its own. */
  end(): void {
    this.#state = 'ended';
    for (let left = this.timing.isRadio ? LAST_BRAKES_BY_RADIO : 1; left > 0; left--)
      this.channel.send(...this.orders.brake());
  }

  #nextReads(): MessageBody[] {
    const turn = this.#turns++;
    const isClientsTurn = !this.timing.isRadio || turn % CLIENTS_RADIO_TURN === 0;
    const forClients = isClientsTurn ? this.readForClients() : [];
    if (this.timing.isRadio && forClients.length > 0) return forClients;
    const polls = this.#state === 'suspended' && turn % 2 === 1 ? this.#sensors : this.#reports;
    return [...polls.ask(), ...forClients];
  }

  #enter(state: 'loading' | 'suspended' | 'running'): void {
    if (this.#state !== 'ended') this.#state = state;
  }

  #receive(message: Message): void {
    this.#silence = 0;
    if (message.type !== 'variables') return;
    const askedAt = this.#reports.match(message);
    const direct = this.#sensors.match(message);
    if (this.#state === 'loading' || this.#state === 'ended') return;
    if (askedAt !== undefined) this.#takeReport(message.values, askedAt);
    if (direct !== undefined) this.#emitSample(this.#sensors.read(message.values), direct);
  }

  #takeReport(words: readonly number[], askedAt: number): void {
    const report = this.memory.readReport(words);
    if (report && this.odometer.accept(report)) {
      this.#pulse.noteRun(askedAt);
      if (report.trips !== this.orders.key) this.#acknowledgeTrip(report.trips);
      return this.#emitSample(readingsOf(report), askedAt);
    }
    if (!report) this.emit('skipped', 2 * words.length);
    const { ranAt } = this.#pulse;
    const overdue = this.#state === 'running' ? askedAt - ranAt - this.#roundTrip : 0;
    const verdict = this.#pulse.diagnose(this.memory.progressIn(words), overdue);
    if (!verdict) return;

    if (verdict === 'gone') this.odometer.forgetSpeeds();
    this.suspend(this.channel.clock.now() - ranAt, this.channel.command('stop'));
    this.#enter('loading');
    if (verdict === 'gone') this.emit('travelLost');
    this.emit('fault', FAULTS[verdict], true);
  }

  #acknowledgeTrip(trips: number): void {
    this.orders.key = trips;
    this.channel.send(...this.orders.brake());
    this.emit('fault', `it had no heartbeat for ${this.timing.guard.timeout} s`, false);
  }

  #emitSample(readings: Readings | undefined, askedAt: number): void {
    const now = this.channel.clock.now();
    this.#roundTrip = now - askedAt;
    if (readings && askedAt - this.#resetAt >= SENSORS_BLIND)
      this.emit('sample', { ...readings, roundTrip: this.#roundTrip, travel: this.odometer.collect(now) });
  }

  #lose(reason: string): void {
    if (this.#state === 'ended') return;
    this.end();
    this.emit('lost', reason);
  }
}

export function isStepping({ flags }: MessageOf<'executionState'>): boolean {
  return (flags & STEP_MODE) !== 0;
}
