import { HANDLER_ACTIVE, STEP_MODE, type Command, type MessageBody } from '../messages.js';
import { handlerOf, INIT_EVENT } from '../opcodes.js';
import { Fault, within } from './fault.js';
import { Processor, type Machine } from './processor.js';

const MAX_BREAKPOINTS = 16;

/** The firmware splits a reply so that each piece fits a radio packet. */
export const WORDS_PER_REPLY = 47;

interface NativeContext {
  /** The last native has yet to give its result, so the handler cannot go on. */
  readonly isWaiting: boolean;
}

/** An Aseba VM with its debugger. It runs only when asked to, and for as many steps as it is given. */
export class Vm<Context extends NativeContext> {
  readonly bytecode: Uint16Array;
  readonly variables: Int16Array;
  readonly #processor: Processor<Context>;
  readonly #breakpoints = new Set<number>();
  #stepMode = false;

  /** Natives are given `context`. `onReset` comes before the init handler is armed. */
  constructor(
    machine: Machine<Context>,
    readonly context: Context,
    readonly send: (message: MessageBody) => void,
    readonly onReset?: () => void,
  ) {
    this.#processor = new Processor(machine, context, send);
    this.bytecode = this.#processor.bytecode;
    this.variables = this.#processor.variables;
  }

  get pc(): number {
    return this.#processor.pc;
  }

  get isPausedAtBreakpoint(): boolean {
    return this.active && this.#stepMode && this.#breakpoints.has(this.pc);
  }

  /** Whether a handler has begun and not ended. */
  get active(): boolean {
    return this.#processor.active;
  }

  /** True after a reset, pause, stop, breakpoint or error, until the next `run` command. */
  get stepMode(): boolean {
    return this.#stepMode;
  }

  /** Whether `run` has anything to do. */
  get canRun(): boolean {
    return this.#processor.active && !this.#stepMode && !this.context.isWaiting;
  }

  /** Arms the event's handler in place of any active one. Says whether there is one. */
  startEvent(id: number): boolean {
    const address = handlerOf(this.bytecode, id);
    if (address === 0) return false;
    if (this.active) this.send({ type: 'eventKilled', pc: this.#processor.pc });
    this.#processor.begin(address);
    if (this.#stepMode) this.#reportState();
    return true;
  }

  /** Goes on with the active handler. Returns the steps used: the last instruction may overdraw the budget. */
  run(budget: number): number {
    const processor = this.#processor;
    let used = 0;
    try {
      while (this.canRun && used < budget) {
        if (this.#breakpoints.size > 0 && this.#breakpoints.has(processor.pc)) this.#setStepMode(true);
        else used += processor.execute();
      }
    } catch (error) {
      this.#halt(error);
    }
    return used;
  }

  /** Carries out a debugger command, whatever its target. Other commands are ignored. */
  obey(command: Command): void {
    this.attempt(() => this.#obey(command));
  }

  /** If the action throws a `Fault`, the VM halts and reports it. */
  attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.#halt(error);
    }
  }

  #halt(error: unknown): void {
    if (!(error instanceof Fault)) throw error;
    this.#dropHandler();
    this.send(error.at(this.#processor.pc));
  }

  #obey(command: Command): void {
    switch (command.type) {
      case 'setBytecode':
        within(this.bytecode, command.start, command.words.length).set(command.words);
        return this.#reset();
      case 'reset':
        return this.#reset();
      case 'run':
        return this.#setStepMode(false);
      case 'pause':
        return this.#setStepMode(true);
      case 'step':
        if (!this.active) return;
        if (!this.context.isWaiting) this.#processor.execute();
        return this.#reportState();
      case 'stop':
        this.#dropHandler();
        return this.#reportState();
      case 'getExecutionState':
        return this.#reportState();
      case 'setBreakpoint':
        return this.#setBreakpoint(command.pc);
      case 'clearBreakpoint':
        return void this.#breakpoints.delete(command.pc);
      case 'clearAllBreakpoints':
        return this.#breakpoints.clear();
      case 'getVariables':
        return this.#reportVariables(command.start, command.count);
      case 'setVariables':
        return within(this.variables, command.start, command.values.length).set(command.values);
      default:
    }
  }

  #reset(): void {
    this.#dropHandler();
    this.#processor.wasTrue.fill(0);
    this.onReset?.();
    if (!this.startEvent(INIT_EVENT)) this.#reportState();
  }

  #dropHandler(): void {
    this.#processor.active = false;
    this.#stepMode = true;
  }

  #setStepMode(on: boolean): void {
    this.#stepMode = on;
    this.#reportState();
  }

  #setBreakpoint(pc: number): void {
    const fits = pc < this.bytecode.length && this.#breakpoints.size < MAX_BREAKPOINTS;
    if (fits) this.#breakpoints.add(pc);
    this.send({ type: 'breakpointResult', pc, success: Number(fits) });
  }

  #reportState(): void {
    const flags = (this.active ? HANDLER_ACTIVE : 0) | (this.#stepMode ? STEP_MODE : 0);
    this.send({ type: 'executionState', pc: this.#processor.pc, flags });
  }

  #reportVariables(start: number, count: number): void {
    const values = Array.from(within(this.variables, start, count));
    let sent = 0;
    do {
      this.send({
        type: 'variables',
        start: start + sent,
        values: values.slice(sent, sent + WORDS_PER_REPLY),
      });
      sent += WORDS_PER_REPLY;
    } while (sent < count);
  }
}
