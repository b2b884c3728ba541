import { EventEmitter } from 'eventemitter3';
import type { Message } from '../aseba/messages.js';
import type { Bridge } from '../bridge/bridge.js';
import type { Client, Controller, Lease } from '../bridge/control.js';
import type { BridgeRobot } from '../bridge/robot.js';
import { Refusal } from '../support/errors.js';
import { didYouMean, quote } from '../support/text.js';
import type { Compiled } from './compile.js';
import type { Fault, Inspection, LanguageEntry } from './language.js';

/**
 * A program holds its robot while it is `paused`, which includes freshly loaded, or `running`. It turns the
 * wheels only while it runs. A `stopped` one can be inspected and run again.
 */
export type ProgramState = 'none' | 'paused' | 'running' | 'stopped';

/** Why a program no longer runs. */
export interface Ending extends Fault {
  /** Someone stopped it, it had an error, its robot was taken from it, or it came to its own end. */
  readonly kind: 'stopped' | 'failed' | 'ended' | 'finished';
  /** The address at which Aseba failed. */
  readonly pc?: number;
}

export const STOPPED: Ending = { kind: 'stopped', reason: 'it was stopped' };

export interface Printed {
  /** Counts on from run to run, so that a reader knows which lines are new. */
  readonly index: number;
  readonly time: number;
  readonly text: string;
}

export interface ProgramView extends Inspection {
  readonly variables: Readonly<Record<string, unknown>>;
  /** The variables that are the program's, and not the firmware's. */
  readonly own: readonly string[];
  readonly output: readonly Printed[];
}

/** For the tools of a Thymio, so only Aseba emits them. */
interface ProgramEvents {
  message: [message: Message];
  state: [state: ProgramState];
  ended: [ending: Ending];
  /** Its description or its node id has changed, so what clients know of it no longer holds. */
  replaced: [];
}

/** What a program needs of the session's programs. */
export interface ProgramHost {
  readonly bridge: Bridge;
  readonly logsEndings: boolean;
  /** Makes this the program of its robot, and stops the one that was. */
  adopt(program: Program): void;
  transmit(robot: BridgeRobot, value: number): void;
  /** Some program's `needsSteps` has changed. */
  noteNeeds(): void;
}

/**
 * One robot's program, in any language. What a lock, a group, another controller or the emergency stop rules out
 * gets a `Refusal`. The daemon's own callers name no client.
 */
export abstract class Program extends EventEmitter<ProgramEvents> implements Controller {
  /** A robot with no program and no client costs nothing in a step. */
  needsSteps = false;
  client: Client | undefined;
  protected lease: Lease | undefined;

  constructor(
    protected readonly host: ProgramHost,
    readonly robot: BridgeRobot,
  ) {
    super();
  }

  abstract get language(): Pick<LanguageEntry, 'name' | 'title'> | undefined;
  /** What it was loaded with. Bytecode that a tool has sent is none. */
  abstract get code(): object | undefined;
  abstract get state(): ProgramState;
  abstract get ending(): Ending | undefined;
  /** Leaves the program paused before its first instruction. */
  abstract load(code: object, client?: Client, language?: Compiled['language']): void;
  /** The same for the code that it has. From there, the same seed gives the same run. */
  abstract reset(client?: Client): void;
  /** A paused program goes on, and a stopped one starts from its beginning. */
  abstract run(client?: Client): void;
  /** Stops the wheels. It does nothing to a program that has ended. */
  abstract end(ending: Ending): void;
  abstract step(): void;
  abstract inspect(): ProgramView;

  get kind(): 'program' | 'timed program' {
    return 'program';
  }

  get label(): string {
    const title = this.language?.title ?? '';
    return `${/^[AEIOU]/.test(title) ? 'an' : 'a'} ${title} program`;
  }

  get isActive(): boolean {
    return this.state === 'running' || this.state === 'paused';
  }

  /** Where a handler is that has begun and not ended, in a language whose handlers are meant to end. */
  get busyAt(): { readonly line: number | undefined } | undefined {
    return undefined;
  }

  read(name: string): unknown {
    const { variables } = this.inspect();
    if (Object.hasOwn(variables, name)) return variables[name];
    throw new Refusal(
      `There is no variable ${quote(name)}.${didYouMean(name, Object.keys(variables))}`,
      'not-found',
    );
  }

  /** Without a client, it is never refused. */
  stop(client?: Client, reason = STOPPED.reason): void {
    if (client) this.checkReservation(client);
    this.end({ kind: 'stopped', reason });
  }

  /** Refuses if `reset` or `run` would. */
  checkMayStart(client?: Client): void {
    if (this.state === 'none')
      throw new Refusal(
        `${quote(this.robot.name)} has no program. Load one with "robobridge load".`,
        'conflict',
      );
    this.checkMayTake(client);
  }

  /** The arena has started afresh. That has ended a real robot's program, which never restarts by itself. */
  restart(): void {
    const { state, ending, robot } = this;
    if (robot.physical) return;
    const hasEndedByItself = ending?.kind === 'failed' || ending?.kind === 'finished';
    const triesAgain =
      state === 'stopped' && hasEndedByItself && !robot.controller && !this.host.bridge.stopped;
    if (this.isActive || triesAgain) this.reset(robot.reservation.lock?.client);
    if (state === 'running' || triesAgain) this.run(robot.reservation.lock?.client);
  }

  onLost(reason: string): void {
    this.end({ kind: 'ended', reason });
  }

  /** Whether the robot's controller makes way for this program without being asked. */
  protected get replacesController(): boolean {
    return this.robot.runsProgram;
  }

  protected checkReservation(client: Client | undefined): void {
    if (this.robot.reservation.objectionTo(client)) this.robot.checkFree(client);
  }

  protected takeRobot(client: Client | undefined): void {
    this.checkMayTake(client);
    if (client || !this.lease?.held) this.client = client;
    if (this.lease?.held) return;
    this.host.adopt(this);
    this.lease = this.robot.take(this);
  }

  /** A hazard, such as a silent tracker, shows only once the robot is given a command. */
  protected checkHasStarted(): void {
    if (this.ending?.kind !== 'ended') return;
    const found = `The program of ${quote(this.robot.name)} was ended at once: ${this.ending.reason}.`;
    throw new Refusal(found, 'conflict');
  }

  protected noteEnding({ kind, reason }: Ending): void {
    this.lease?.release();
    if (!this.host.logsEndings) return;
    this.host.bridge.options.log[kind === 'failed' ? 'warn' : 'info'](
      `The ${this.language?.title} program of ${this.robot.name} has ended: ${reason}.`,
    );
  }

  protected askForSteps(needsSteps: boolean): void {
    if (needsSteps === this.needsSteps) return;
    this.needsSteps = needsSteps;
    this.host.noteNeeds();
  }

  protected checkMayTake(client: Client | undefined): void {
    this.robot.checkMayStart();
    if (this.replacesController) this.checkReservation(client);
    else this.robot.checkFree(client);
  }
}
