import { EventEmitter } from 'node:events';
import type { Code } from '../../../aseba/guard/assembler.js';
import { exactly, type TargetLimits } from '../../../aseba/guard/memory.js';
import { Shadows } from '../../../aseba/guard/shadows.js';
import { weave, type Woven } from '../../../aseba/guard/weave.js';
import { HANDLER_ACTIVE, type Message, type MessageBody, type MessageOf } from '../../../aseba/messages.js';
import { AT_REST } from '../../../geometry/wheels.js';
import { Refusal } from '../../../support/errors.js';
import type { ProgramState } from '../../devices/program-port.js';
import { Breakpoints } from './breakpoints.js';
import { CommandQueue, type Task } from './command-queue.js';
import type { IdleGuard } from './idle-guard.js';
import { type GuardKeeper, isStepping } from './keeper.js';
import { ShownState } from './shown-state.js';

type State = MessageOf<'executionState'>;

export interface RunnerEvents {
  message: [message: MessageBody];
  ended: [reason: string];
  /** A load, a step or a halt: what was read of the variables before it is out of date. */
  advanced: [];
}

/** Runs a client's program on the robot, and makes the debugger behave as if there were no guard in it. */
export class ProgramRunner extends EventEmitter<RunnerEvents> {
  readonly shadows = new Shadows();
  readonly shown = new ShownState((message) => this.emit('message', message));
  readonly commands: CommandQueue;
  readonly #keeper: GuardKeeper;
  readonly #idle: IdleGuard;
  readonly #breakpoints: Breakpoints;
  #state: ProgramState = 'none';
  /** What the client uploaded. No message says that an upload is complete, so it is woven when it is needed. */
  #source: Code | undefined;
  /** The woven source, while it is on the robot. */
  #resident: Woven | undefined;
  #limits = exactly(AT_REST);
  /** RUN was sent for a client, and not to get past the guard. */
  #awaitsRun = false;
  /** The VM is held at this address in the guard. */
  #parkedAt: number | undefined;

  constructor(keeper: GuardKeeper, idle: IdleGuard) {
    super();
    this.#keeper = keeper;
    this.#idle = idle;
    this.commands = new CommandQueue(keeper);
    this.#breakpoints = new Breakpoints(keeper.channel);
    keeper.channel.on('message', (message) => this.#hear(message));
  }

  get state(): ProgramState {
    return this.#state;
  }

  get holdsRobot(): boolean {
    return this.#state === 'paused' || this.#state === 'running';
  }

  get source(): Code {
    return this.#source ?? [];
  }

  setLimits(limits: TargetLimits): void {
    this.#limits = limits;
    if (this.#state !== 'running') return;
    this.#keeper.orders.setLimits(limits);
    this.#keeper.flush();
  }

  /** They leave with the next tick or heartbeat. */
  publishShadows(): void {
    if (this.#resident) this.#keeper.orders.setExtras(this.shadows.words);
  }

  replaceSource(source: Code): void {
    this.#interrupt();
    this.#breakpoints.remove();
    this.#source = source;
    this.#resident = undefined;
    this.#take();
    this.shown.showUpload(source);
  }

  reset(): void {
    if (!this.#source) return this.shown.show();
    this.#interrupt();
    this.#take();
    this.commands.add((isWanted) => {
      this.shown.oweAnswer();
      return this.#load(this.#resident, isWanted);
    });
  }

  run(): void {
    this.#withProgram(async (isWanted) => {
      await this.#breakpoints.apply([]);
      if (!isWanted()) return;
      this.#awaitsRun = true;
      this.shown.oweAnswer();
      await this.#keeper.run();
    });
  }

  step(): void {
    this.#withProgram(() => this.#keeper.channel.send(this.#keeper.channel.command('step')));
  }

  pause(): void {
    if (!this.holdsRobot) return this.shown.show();
    const brake = (): void => {
      if (this.#state === 'running') this.#keeper.suspend(0, this.#keeper.channel.command('pause'));
      this.#state = 'paused';
    };
    // Once now, and once more behind any RUN that still waits.
    brake();
    this.whenLoaded(() => {
      brake();
      this.shown.oweAnswer();
      return this.#insistOn('pause');
    });
  }

  stop(): void {
    this.#interrupt();
    this.#finish('it was stopped');
    this.shown.show();
  }

  setBreakpoint(pc: number): void {
    const answer = (success: boolean): void =>
      void this.emit('message', { type: 'breakpointResult', pc, success: Number(success) });
    if (pc >= this.source.length) return answer(false);
    this.whenLoaded(async () => answer(await this.#breakpoints.add(pc)));
  }

  clearBreakpoint(pc?: number): void {
    this.commands.add(async () => {
      this.#breakpoints.remove(pc);
      if (this.#state === 'running') await this.#breakpoints.apply([]);
    });
  }

  /** Talks to the robot after the commands that came earlier, with any fresh upload in place by then. */
  whenLoaded(task: Task): void {
    this.commands.add(async (isWanted) => {
      if (this.holdsRobot && !this.#resident) await this.#load(undefined, isWanted);
      if (isWanted()) await task(isWanted);
    });
  }

  /** Goes back to the idle guard. */
  end(reason: string): void {
    const wasHolding = this.holdsRobot;
    this.#interrupt();
    this.#resident = undefined;
    this.#keeper.enqueue(() => this.#idle.load());
    if (wasHolding)
      this.emit('message', { type: 'nodeError', pc: 0, text: `The program was ended: ${reason}.` });
    this.#finish(reason);
    this.#state = 'none';
    if (wasHolding) this.shown.show();
  }

  discard(): void {
    this.#source = undefined;
    this.end('its bytecode was refused');
  }

  /** Makes way for the host's own commands, if a stopped program is still on the robot. */
  unload(): void {
    if (this.#state === 'stopped') this.end('it was stopped');
  }

  #withProgram(task: Task): void {
    if (!this.#source) return this.shown.show();
    if (!this.holdsRobot) this.#take();
    this.whenLoaded(task);
  }

  #take(): void {
    this.#state = 'paused';
    this.#idle.dropCommand();
  }

  /** Stops the wheels at once, ahead of any commands that wait, and drops those. */
  #interrupt(): void {
    this.commands.cancelAll();
    this.#awaitsRun = false;
    if (!this.#resident || !this.holdsRobot) return;
    this.#keeper.suspend(0, this.#keeper.channel.command('stop'));
    this.#keeper.enqueue(() => this.#insistOn('stop'));
  }

  async #insistOn(command: 'pause' | 'stop'): Promise<void> {
    const { channel } = this.#keeper;
    await channel.request(
      `when told to ${command}`,
      [channel.command(command)],
      'executionState',
      isStepping,
    );
  }

  /** The speeds that it wanted go too, so that running it again does not bring them back. */
  #finish(reason: string): void {
    this.shown.halt();
    if (!this.holdsRobot) return;
    const { channel, memory } = this.#keeper;
    this.#state = 'stopped';
    this.#limits = exactly(AT_REST);
    if (this.#resident)
      this.#keeper.enqueue(() => channel.writeSurely('when told to stop', memory.at.wantedLeft, [0, 0]));
    this.emit('ended', reason);
  }

  /** Uploads the source, or only resets the program that is `resident`. */
  async #load(resident: Woven | undefined, isWanted: () => boolean): Promise<void> {
    const keeper = this.#keeper;
    let woven: Woven;
    try {
      woven = resident ?? weave(this.source, keeper.memory, keeper.timing.guard, keeper.channel.eventMask);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.emit('message', { type: 'nodeError', pc: 0, text: error.message });
      return this.discard();
    }
    this.#resident = this.#parkedAt = undefined;
    this.#idle.leave();
    this.shadows.forgetEvents();
    await keeper.load(resident ? undefined : woven.words, this.shadows.words);
    if (!resident) this.#breakpoints.noteUpload();
    this.emit('advanced');
    if (!isWanted()) return;
    this.#resident = woven;
    this.publishShadows();
    keeper.channel.send(keeper.channel.command('getExecutionState'));
  }

  #hear(message: Message): void {
    const woven = this.#resident;
    if (!woven) return;
    if (message.type === 'userEvent')
      this.emit('message', { ...message, id: message.id ^ this.#keeper.channel.eventMask });
    if (message.type === 'executionState') return this.#follow(message, woven);
    if (!('pc' in message) || message.type === 'breakpointResult' || 'target' in message) return;
    const pc = woven.toClientAddress(message.pc);
    if (message.type === 'eventKilled')
      return void (pc !== undefined && this.emit('message', { ...message, pc }));
    this.#keeper.noteHalt();
    this.commands.cancelAll();
    this.emit('advanced');
    this.emit('message', { ...message, pc: pc ?? 0 });
    this.#finish('it failed');
  }

  #follow(state: State, woven: Woven): void {
    const pc = woven.toClientAddress(state.pc);
    const isActive = (state.flags & HANDLER_ACTIVE) !== 0;
    this.#parkedAt = isStepping(state) && isActive && pc === undefined ? state.pc : undefined;
    if (isStepping(state)) {
      if (this.#state === 'running') this.#keeper.noteHalt();
      else this.#keeper.odometer.beginCoast(this.#keeper.channel.clock.now(), 0);
      if (this.#state === 'running') this.#state = 'paused';
    } else if (this.#awaitsRun) {
      this.#awaitsRun = false;
      this.#state = 'running';
      this.#keeper.expectRuns();
      this.setLimits(this.#limits);
    } else if (this.#state !== 'running') {
      return this.#keeper.odometer.endCoast(this.#keeper.channel.clock.now());
    }
    if (!this.holdsRobot) return;
    if (this.#parkedAt !== undefined) this.#getPastGuard(woven);
    if (this.#parkedAt !== undefined && woven.isInSubroutine(state.pc)) return;
    this.emit('advanced');
    this.shown.follow(pc, state.flags);
  }

  /** Lets the VM run, with the wheels still, until it enters one of the program's own handlers. */
  #getPastGuard(woven: Woven): void {
    const keeper = this.#keeper;
    this.commands.addOwn(async (isWanted) => {
      const isDue = (): boolean => isWanted() && this.#state === 'paused' && this.#parkedAt !== undefined;
      if (!isDue()) return;
      if (woven.isInSubroutine(this.#parkedAt ?? 0))
        return keeper.channel.send(keeper.channel.command('step'));
      await this.#breakpoints.apply(woven.entries);
      if (isDue()) await keeper.run();
    });
  }
}
