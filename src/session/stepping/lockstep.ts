import { type Cancel, sleep } from '../../support/clock.js';
import { Refusal } from '../../support/errors.js';
import type { Session } from '../session.js';
import { type Script, StepCounter, type Stepper } from './stepper.js';

/** Seconds of computing after which ports, sockets and the disk are served. */
const LONGEST_TURN = 0.02;
/** The clock is read once in this many steps. */
const STEPS_PER_LOOK = 16;
/** Seconds for which one script may hold up the others where there is no command timeout. */
const LONGEST_WAIT = 60;

interface Step {
  readonly seconds: number;
  /** Of the arena, still to be taken. */
  steps: number;
  /** Unset once it has begun. */
  begin: (() => void) | undefined;
  readonly end: () => void;
}

interface Member {
  readonly script: Script;
  readonly counter: StepCounter;
  waiting: Step | undefined;
}

/** Moves time only while every script waits in a step, so that no machine's load can change a run. */
export class Lockstep {
  readonly #members = new Set<Member>();
  #isRunning = false;
  #cancelPatience: Cancel | undefined;

  constructor(private readonly session: Pick<Session, 'bridge' | 'clock' | 'step' | 'drain'>) {
    session.bridge.on('restart', () => this.#members.forEach(countAfresh));
  }

  join(script: Script): Stepper {
    const member: Member = { script, counter: new StepCounter(), waiting: undefined };
    this.#members.add(member);
    this.#renewPatience();
    this.#run();
    return {
      step: (seconds, begin, end) => {
        const steps = member.counter.stepsIn(seconds);
        if (steps === 0) return (begin(), end());
        member.waiting = { seconds, steps, begin, end };
        this.#run();
      },
      leave: () => {
        if (this.#members.delete(member)) this.#run();
      },
    };
  }

  #run(): void {
    if (this.#isRunning) return;
    const waits = [...this.#members].flatMap(({ waiting }) => waiting ?? []);
    if (waits.length === 0) return this.#renewPatience();
    if (waits.length < this.#members.size) return this.#awaitTheOthers();
    this.#renewPatience();
    this.#isRunning = true;

    // Only now, so that it does not matter whose request came first, nor whether another's reset came between.
    for (const waiting of waits) {
      waiting.begin?.();
      waiting.begin = undefined;
    }
    void this.#takeTurn([...this.#members]);
  }

  /** Takes the steps up to the next end of a script's, or as many of them as fit into one turn. */
  async #takeTurn(members: readonly Member[]): Promise<void> {
    const { session } = this;
    const { clock } = session;
    const due = members.reduce((least, { waiting }) => Math.min(least, waiting?.steps ?? 1), Infinity);
    const deadline = due > STEPS_PER_LOOK ? clock.now() + LONGEST_TURN : Infinity;
    let taken = 0;
    do {
      const stepping = session.step();
      if (!stepping) continue;
      await stepping;
      for (const { script } of members) script.keepAlive();
    } while (++taken < due && (taken % STEPS_PER_LOOK > 0 || clock.now() <= deadline));

    for (const member of members) {
      const { waiting } = member;
      if (!waiting || !this.#members.has(member) || (waiting.steps -= taken) > 0) continue;
      member.waiting = undefined;
      waiting.end();
    }
    const draining = session.drain?.();
    if (draining) await draining;
    if (taken < due) await sleep(clock, 0);
    this.#isRunning = false;
    this.#run();
  }

  #awaitTheOthers(): void {
    const { clock, bridge } = this.session;
    const patience = bridge.options.commandTimeout || LONGEST_WAIT;
    this.#cancelPatience ??= clock.after(patience, () => {
      const found = `The other clients have waited ${patience} s for your next step.`;
      const refusal = new Refusal(`${found} Step sooner, or raise --command-timeout.`, 'conflict');
      const late = [...this.#members].filter(({ waiting }) => !waiting);
      for (const member of late) this.#members.delete(member);
      for (const { script } of late) script.drop(refusal);
      this.#run();
    });
  }

  #renewPatience(): void {
    this.#cancelPatience?.();
    this.#cancelPatience = undefined;
  }
}

/** A step that has yet to begin must be as long as if it had been asked for after the reset. */
function countAfresh({ counter, waiting }: Member): void {
  counter.reset();
  if (waiting?.begin) waiting.steps = Math.max(1, counter.stepsIn(waiting.seconds));
}
