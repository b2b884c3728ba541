import { addressOfLine } from '../../aseba/compiler/compile.js';
import { type Command, HOST_ID, type Message, type UserEvent } from '../../aseba/messages.js';
import type { Client } from '../../bridge/control.js';
import type { AsebaTarget } from '../../programs/aseba/target.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';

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

  /** Where the program is paused, or where it failed. */
  get line(): number {
    const { state, handlerAddress = 0, ending } = this.target;
    return state === 'paused' ? this.lineAt(handlerAddress) : (ending?.line ?? 0);
  }

  lineAt(pc: number): number {
    return this.target.program?.lines[pc] ?? 0;
  }

  pause(client: Client): void {
    this.#checkActive();
    this.target.pause(client);
  }

  step(client: Client): void {
    this.#checkActive();
    if (this.target.state === 'running') throw this.#refusal('is running. Pause it first');
    if (this.target.handlerAddress === undefined)
      throw this.#refusal('waits for an event. Send one, or set a breakpoint and run it');
    this.tell({ type: 'step' }, client);
  }

  stepLine(client: Client): void {
    const { line } = this;
    let steps = 0;
    do this.step(client);
    while (++steps < MOST_STEPS_IN_A_LINE && this.target.handlerAddress !== undefined && this.line === line);
  }

  /** Refuses where the VM would drop the event without a word. */
  sendEvent(event: UserEvent, client: Client): void {
    this.#checkActive();
    if (this.target.state === 'paused' && this.target.handlerAddress !== undefined)
      throw this.#refusal('is paused in the midst of a handler, and takes no event. Run it first');
    this.tell(event, client);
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

  #checkActive(): void {
    const { state, ending, robot } = this.target;
    if (state === 'none') throw new Refusal(`${quote(robot.name)} has no program. Load one first.`);
    if (ending) throw this.#refusal(`has ended: ${ending.reason}. Run it again`);
  }

  #refusal(reason: string): Refusal {
    return new Refusal(`The program of ${quote(this.target.robot.name)} ${reason}.`);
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
