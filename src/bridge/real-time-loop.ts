import type { Arena } from '../arena/arena.js';
import { STEP } from '../arena/body.js';
import { Pacer } from '../support/pacer.js';
import type { BridgeOptions } from './settings.js';
import type { StallWatch } from './stall-watch.js';

/** Waking costs more than a step, so an arena that nobody drives or watches takes ten steps at a time. */
const IDLE = { afterSteps: 100, slack: 9 * STEP };

/** What the loop needs of the bridge. */
export interface Looped {
  readonly options: BridgeOptions;
  readonly arena: Arena;
  readonly stalls: StallWatch;
  /** Whether anything has a robot or is one, and so must be served at every step. */
  readonly isInUse: boolean;
  stepArena(): void;
  /** Runs what follows each step, which is above all the programs. */
  announceStep(): void;
  tick(): void;
  haltPhysical(): void;
}

/** Keeps a bridge to the clock, and says why if it cannot. */
export class RealTimeLoop {
  readonly counts = { stepSeconds: 0, overruns: 0, lostSeconds: 0 };
  #pacer: Pacer | undefined;
  #stepsUnasked = 0;
  /** Where the time has gone since the loop was last on time. */
  #spent = { since: 0, arena: 0, programs: 0 };

  constructor(private readonly bridge: Looped) {}

  start(): void {
    const { clock } = this.bridge.options;
    this.#spent.since = clock.now();
    this.#pacer ??= new Pacer(clock, {
      period: STEP,
      step: () => this.#step(),
      caughtUp: () => {
        this.bridge.stalls.noteTurn(STEP);
        this.bridge.tick();
      },
      fellBehind: (seconds) => this.#fallBehind(seconds),
      slack: () => this.#slack(),
    });
  }

  stop(): void {
    this.#pacer?.stop();
    this.#pacer = undefined;
    this.bridge.stalls.noteEnd();
  }

  /** Someone reads the arena, so it keeps up step by step from its next turn on. No time passes now. */
  noteInterest(): void {
    this.#stepsUnasked = 0;
    this.#pacer?.hurry();
  }

  /** Someone changes something, and must find the arena as it is now. */
  wake(): void {
    this.#stepsUnasked = 0;
    this.#pacer?.catchUp();
  }

  #step(): void {
    const { bridge, counts } = this;
    const { clock } = bridge.options;
    const began = clock.now();
    bridge.stepArena();
    const stepped = clock.now();
    bridge.announceStep();
    const ended = clock.now();
    this.#spent.arena += stepped - began;
    this.#spent.programs += ended - stepped;
    this.#stepsUnasked++;
    counts.stepSeconds += ended - began;
    if (ended - began > STEP) counts.overruns++;
  }

  /** Only a loop that is on time is asked this. */
  #slack(): number {
    const { options, isInUse } = this.bridge;
    this.#spent = { since: options.clock.now(), arena: 0, programs: 0 };
    if (isInUse) this.#stepsUnasked = 0;
    return this.#stepsUnasked > IDLE.afterSteps ? IDLE.slack : 0;
  }

  #fallBehind(seconds: number): void {
    const { stalls, options } = this.bridge;
    this.counts.lostSeconds += seconds;
    stalls.noteStall();
    this.bridge.haltPhysical();
    options.log.warn(`The arena cannot keep up with the clock and has skipped some time. ${this.#cause()}`);
    this.#spent = { since: options.clock.now(), arena: 0, programs: 0 };
  }

  #cause(): string {
    const { since, arena, programs } = this.#spent;
    const elsewhere = this.bridge.options.clock.now() - since - arena - programs;
    if (elsewhere >= Math.max(arena, programs))
      return 'The time went outside the simulation: the process was suspended, the machine is busy, or clients ask too much.';
    if (programs > arena)
      return 'The time went into programs. Run fewer, or stop those that loop without end.';
    const { robots, passiveBodies, bodies } = this.bridge.arena;
    const parts = bodies.size - robots.length - passiveBodies.size;
    const counts = [
      `${robots.length} robots`,
      `${passiveBodies.size} bodies`,
      parts > 0 && `${parts} parts of trains`,
    ];
    return `The time went into moving ${counts.filter(Boolean).join(', ')}. Use fewer of those that there are most of.`;
  }
}
