import type { Code } from '../../../aseba/guard/assembler.js';
import { HANDLER_ACTIVE, type MessageBody, STEP_MODE } from '../../../aseba/messages.js';
import { handlerOf, INIT_EVENT } from '../../../aseba/opcodes.js';

/** The VM's state as clients know it: always at one of their program's own addresses. */
export class ShownState {
  readonly #send: (message: MessageBody) => void;
  #pc = 0;
  #flags = STEP_MODE;
  /** Whether clients have had the robot's next report in advance, or are owed it even if it is no news. */
  #nextReport: 'given' | 'owed' | undefined;

  constructor(send: (message: MessageBody) => void) {
    this.#send = send;
  }

  show(): void {
    this.#send({ type: 'executionState', pc: this.#pc, flags: this.#flags });
  }

  /** Answers a chunk of bytecode as a robot would, though it stays here until the program is needed. */
  showUpload(source: Code): void {
    this.#pc = handlerOf(source, INIT_EVENT);
    this.#flags = STEP_MODE | (this.#pc > 0 ? HANDLER_ACTIVE : 0);
    this.#nextReport = 'given';
    this.show();
  }

  /** A client's command is about to reach the robot. */
  oweAnswer(): void {
    this.#nextReport = 'owed';
  }

  /** Takes the robot's report. `pc` is undefined while the VM is in the guard, which looks like being idle. */
  follow(pc: number | undefined, robotFlags: number): void {
    const flags = robotFlags & (pc === undefined ? STEP_MODE : STEP_MODE | HANDLER_ACTIVE);
    const isSame = flags === this.#flags && (pc ?? this.#pc) === this.#pc;
    const isDue = this.#nextReport === 'owed' || (pc !== undefined && this.#nextReport !== 'given');
    this.#pc = pc ?? this.#pc;
    this.#flags = flags;
    this.#nextReport = undefined;
    if (isDue || !isSame) this.show();
  }

  /** Says nothing, since an error stands for a halt by itself. */
  halt(): void {
    this.#flags = STEP_MODE;
  }
}
