import type { Bridge } from '../../bridge/bridge.js';
import type { Client, Lease } from '../../bridge/control.js';
import type { HomingState } from '../../bridge/match-state.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import type { ArenaEvent } from '../../bridge/state.js';
import { AT_REST } from '../../geometry/wheels.js';
import { Refusal } from '../../support/errors.js';
import { round } from '../../support/numbers.js';
import { quote } from '../../support/text.js';
import type { Referee } from '../match/referee.js';
import type { Programs } from '../../programs/programs.js';
import { type Drive, HomingRun } from './homing-run.js';
import { CONTROL_PERIOD } from './manoeuvres.js';

interface Entry {
  readonly robot: BridgeRobot;
  readonly run: HomingRun;
  readonly lease: Lease;
  /** Its controller keeps it afterwards. */
  readonly isLent: boolean;
  phase: HomingState['phase'];
  reason: string | null;
  hasGivenWay: boolean;
}

/** Drives real robots to their start marks, one at a time. Whatever stops a robot for safety ends its run. */
export class Homing {
  readonly #bridge: Bridge;
  readonly #programs: Programs;
  readonly #referee: Referee;
  #entries: Entry[] = [];
  #current: { readonly entry: Entry; readonly drive: Drive; readonly goesHome: boolean } | undefined;
  /** Those whose way has been found closed since a robot last set off. */
  readonly #blocked = new Set<Entry>();
  #dueAt = 0;

  constructor(bridge: Bridge, programs: Programs, referee: Referee) {
    this.#bridge = bridge;
    this.#programs = programs;
    this.#referee = referee;
    referee.objection = () => (this.isUnderWay ? this.#stillDriving() : undefined);
    bridge.stateParts.add(() => (this.#entries.length > 0 ? { homing: this.state() } : {}));
    bridge.on('tick', () => this.isUnderWay && this.#tick());
    bridge.on('world', () => this.#forget('the world was changed'));
  }

  get isUnderWay(): boolean {
    return this.#entries.some(isOnItsWay);
  }

  state(): HomingState[] {
    return this.#entries.map(({ robot, phase, run, reason }) => ({
      robot: robot.name,
      phase,
      distance: round(run.distance, 1),
      reason,
    }));
  }

  /** The robots that `start` would move. */
  robotsFor(robotName?: string): BridgeRobot[] {
    const robots = robotName === undefined ? this.#bridge.robots : [this.#bridge.robot(robotName)];
    const real = robots.filter(({ physical }) => physical);
    if (real.length > 0) return real;
    const found =
      robotName === undefined
        ? 'There is no real robot to send home.'
        : `${quote(robotName)} is a virtual robot.`;
    throw new Refusal(`${found} To put virtual ones back, use "robobridge reset".`, 'conflict');
  }

  /**
   * Sends one real robot home, or all. A program is stopped for that, and a client gets its robot back
   * afterwards. A controller that yields may lend its leases.
   */
  start(robotName?: string, lent: ReadonlyMap<BridgeRobot, Lease> = new Map()): void {
    const bridge = this.#bridge;
    const robots = this.robotsFor(robotName);
    if (this.#referee.isUnderWay)
      throw new Refusal(
        'A match is under way. Wait for its end, or use "robobridge match abort".',
        'conflict',
      );
    if (this.isUnderWay) throw this.#stillDriving();
    for (const robot of robots) this.#checkMayTake(robot, lent);

    // The end of a match leaves virtual robots and bodies anywhere, also on the marks.
    if (this.#referee.phase === 'finished') bridge.arena.reset();
    this.#entries = robots.map((robot) => {
      const lease = lent.get(robot) ?? this.#take(robot);
      lease.setSpeed(AT_REST);
      const run = new HomingRun(bridge, robot);
      return {
        robot,
        run,
        lease,
        isLent: lent.has(robot),
        phase: 'waiting',
        reason: null,
        hasGivenWay: false,
      };
    });
    this.#dueAt = bridge.time;
    bridge.off('event', this.#hear).on('event', this.#hear);
  }

  #checkMayTake(robot: BridgeRobot, lent: ReadonlyMap<BridgeRobot, Lease>): void {
    robot.checkMayStart();
    const client = this.#clientFor(robot);
    const hasProgram = robot.runsProgram && !robot.reservation.objectionTo(client);
    if (!hasProgram && !lent.has(robot)) robot.checkMayBorrow(client);
  }

  /** Between matches, a robot that is locked goes home for whoever has locked it, as it starts for them. */
  #clientFor({ reservation }: BridgeRobot): Client | undefined {
    return this.#referee.phase === 'idle' ? undefined : reservation.lock?.client;
  }

  #take(robot: BridgeRobot): Lease {
    if (robot.runsProgram) this.#programs.of(robot.name).stop();
    const client = this.#clientFor(robot);
    return robot.take({ label: 'homing', client, kind: 'homing' });
  }

  #tick(): void {
    for (const entry of this.#entries.filter(isOnItsWay)) {
      const { robot, lease } = entry;
      // This comes before each command, since a command would lift the halt.
      if (!lease.held) this.#end(entry, 'it was released, or taken over');
      else if (robot.haltReason === 'placed by hand' && entry.run.isOnMark) this.#end(entry, undefined);
      else if (robot.physical?.mayBeMoving) this.#end(entry, 'its link was lost, and it may still be moving');
      else if (robot.haltReason) this.#end(entry, `it was stopped (${robot.haltReason})`);
      else lease.renew();
    }
    const { time } = this.#bridge;
    if (time < this.#dueAt) return;
    this.#dueAt = time + CONTROL_PERIOD - 1e-6;
    this.#current ??= this.#choose();
    if (!this.#current) return;

    const { entry, drive, goesHome } = this.#current;
    const next = drive.next();
    if (!next.done) {
      entry.robot.hold(undefined);
      entry.lease.setSpeed(next.value);
    } else if (goesHome) {
      this.#end(entry, next.value);
    } else {
      this.#current = undefined;
      entry.phase = 'waiting';
    }
  }

  /** A robot whose way is open goes first. If none has one, one of them gives way. Each call plans one route at most. */
  #choose(): { entry: Entry; drive: Drive; goesHome: boolean } | undefined {
    const waiting = this.#entries.filter(isOnItsWay);
    const open = waiting.find((entry) => !this.#blocked.has(entry));
    if (open && waiting.length > 1 && !open.run.isOpen) return void this.#blocked.add(open);
    this.#blocked.clear();
    const yielding = open ? undefined : waiting.find(({ hasGivenWay }) => !hasGivenWay);
    const entry = open ?? yielding ?? waiting[0];
    if (!entry) return undefined;
    const { robot, run } = entry;
    entry.hasGivenWay ||= entry === yielding;
    this.#enter(entry, 'driving', `${robot.name} is ${yielding ? 'giving way' : 'driving home'}.`);
    const marks = waiting.map((other) => other.run.mark);
    return { entry, drive: yielding ? run.giveWay(marks) : run.driveHome(), goesHome: !yielding };
  }

  /** `hindrance` completes a sentence. Without one, the robot is home. */
  #end(entry: Entry, hindrance: string | undefined): void {
    const { robot, lease, isLent } = entry;
    if (this.#current?.entry === entry) this.#current = undefined;
    if (!isLent) lease.release();
    else if (!robot.haltReason) lease.setSpeed(AT_REST);
    if (this.#referee.hold) robot.hold(this.#referee.hold);
    if (hindrance === undefined) return this.#enter(entry, 'home', `${robot.name} is on its start mark.`);
    entry.reason = `${robot.name} cannot get home: ${hindrance}.`;
    this.#enter(entry, 'failed', entry.reason);
  }

  #enter(entry: Entry, phase: HomingState['phase'], detail: string): void {
    const { journal, options } = this.#bridge;
    entry.phase = phase;
    options.log[phase === 'failed' ? 'warn' : 'debug'](detail);
    journal.note({ kind: 'homing', robot: entry.robot.name, phase, detail });
  }

  readonly #hear = ({ kind }: ArenaEvent): void => {
    if (kind === 'reset') this.#forget('the arena was reset');
  };

  /** Robots that were on their way stay in the state, so that whoever waits for them learns why. */
  #forget(cause: string): void {
    const onTheirWay = this.#entries.filter(isOnItsWay);
    for (const entry of onTheirWay) this.#end(entry, cause);
    if (onTheirWay.length > 0) return;
    this.#entries = [];
    this.#bridge.off('event', this.#hear);
  }

  #stillDriving(): Refusal {
    return new Refusal('Real robots are still driving home. Wait for them, or release them.', 'conflict');
  }
}

function isOnItsWay({ phase }: Entry): boolean {
  return phase === 'waiting' || phase === 'driving';
}
