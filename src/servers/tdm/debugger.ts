import { addressOfLine } from '../../aseba/compiler/compile.js';
import { type Command, HANDLER_ACTIVE, HOST_ID, type Message, type UserEvent } from '../../aseba/messages.js';
import type { Client } from '../../bridge/control.js';
import type { AsebaTarget } from '../../session/programs/target.js';

/** A loop on one line may never reach another. */
const MOST_STEPS_IN_A_LINE = 2000;

type Untargeted<Body> = Body extends unknown ? Omit<Body, 'target'> : never;

/** A Thymio's debugger in terms of source lines, which count from 1, with 0 for none. */
export class Debugger {
  constructor(private readonly target: AsebaTarget) {}

  tell(body: Untargeted<Command> | UserEvent, client: Client): void {
    const { target } = this;
    target.receive({ ...body, source: HOST_ID, target: target.nodeId } as Message, client);
  }

  lineAt(pc: number): number {
    return this.target.program?.lines[pc] ?? 0;
  }

  /** Where a handler that has begun stands. */
  position(client: Client): number | undefined {
    const state = this.#ask({ type: 'getExecutionState' }, client).find(
      ({ type }) => type === 'executionState',
    );
    return state?.type === 'executionState' && state.flags & HANDLER_ACTIVE ? state.pc : undefined;
  }

  stepLine(client: Client): void {
    const start = this.position(client);
    let pc = start;
    for (let steps = 0; steps < MOST_STEPS_IN_A_LINE; steps++) {
      if (pc === undefined || this.lineAt(pc) !== this.lineAt(start ?? 0)) return;
      this.tell({ type: 'step' }, client);
      pc = this.position(client);
    }
  }

  /** Gives the lines that took one: those with code, and no more than the VM holds. */
  setBreakpoints(lines: readonly number[], client: Client): number[] {
    const { program } = this.target;
    this.tell({ type: 'clearAllBreakpoints' }, client);
    const withCode = new Set(program?.lines);
    return [...new Set(lines)].filter((line) => {
      const pc = program && withCode.has(line) ? addressOfLine(program, line) : undefined;
      const answers = pc === undefined ? [] : this.#ask({ type: 'setBreakpoint', pc }, client);
      return answers.some((answer) => answer.type === 'breakpointResult' && answer.success);
    });
  }

  #ask(body: Untargeted<Command>, client: Client): Message[] {
    const answers: Message[] = [];
    const note = (message: Message): number => answers.push(message);
    this.target.on('message', note);
    try {
      this.tell(body, client);
    } finally {
      this.target.off('message', note);
    }
    return answers;
  }
}
