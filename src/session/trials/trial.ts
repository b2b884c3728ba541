import { STEP } from '../../arena/body.js';
import type { CompiledProgram } from '../../aseba/compiler/compile.js';
import { compileFile } from '../../aseba/compiler/program-file.js';
import { sleep } from '../../support/clock.js';
import { Failure } from '../../support/errors.js';
import { round } from '../../support/numbers.js';
import { rewindEntrants, stopPrograms } from '../match/entrants.js';
import { watchForInterruptions } from '../match/interruptions.js';
import type { AsebaTarget } from '../programs/target.js';
import type { Session } from '../session.js';
import type { AsebaEntry, Entries } from './entries.js';
import { Scripts } from './scripts.js';

/** Between two calls of a JavaScript program: 20 a second. */
const STEPS_PER_CALL = 5;

export interface RobotResult {
  readonly robot: string;
  readonly score: number;
  readonly won: boolean;
  readonly x: number;
  readonly y: number;
  readonly distance: number;
  readonly contacts: number;
  /** Why its program ended early. It completes "The program has ended: ...". */
  readonly failure?: string | undefined;
}

export interface TrialResult {
  readonly seed: number;
  readonly time: number;
  readonly robots: readonly RobotResult[];
}

/** Plays trials, each in a session that is at the start of its seed. It compiles each Aseba program only once. */
export class TrialPlayer {
  readonly #compiled = new Map<AsebaEntry, CompiledProgram>();

  /** `seconds` is the length of a trial in a world without a match. */
  constructor(
    private readonly entries: Entries,
    private readonly seconds: number,
  ) {}

  /** A faulty program is an `InputError`. */
  compile({ programs }: Session): [AsebaTarget, CompiledProgram][] {
    return this.entries.aseba.map((entry) => {
      const { robot: name, path: file, text } = entry;
      const target = programs.of(name);
      const { description, nodeId } = target;
      const program =
        this.#compiled.get(entry) ?? compileFile(text, description, { file, robot: { name, nodeId } });
      this.#compiled.set(entry, program);
      return [target, program];
    });
  }

  /** A trial that is interrupted, as by a lost link, has no result and is a `Failure`. */
  async play(session: Session): Promise<TrialResult> {
    const { bridge, programs } = session;
    const trial = new Trial(session, this.seconds);
    const scripts =
      this.entries.scripts.length > 0
        ? new Scripts(bridge, this.entries.scripts, (robot, reason) => trial.noteFailure(robot, reason))
        : undefined;
    const follow = (): void => {
      trial.step();
      if (trial.isOver) scripts?.release();
    };
    try {
      const startScripts = await scripts?.load();
      for (const [target, program] of this.compile(session)) target.load(program);
      trial.start();
      startScripts?.();
      bridge.on('step', follow);
      while (!trial.isOver) {
        if (scripts) await scripts.control(trial.time);
        if (scripts?.isBroken) trial.cutShort();
        else if (!session.lockstep) await sleep(session.clock, STEPS_PER_CALL * STEP);
        else advance(session, trial, scripts || session.drain ? STEPS_PER_CALL : Infinity);
        await session.drain?.();
      }
      return trial.result();
    } finally {
      bridge.off('step', follow);
      stopPrograms(programs);
      await scripts?.close();
    }
  }
}

function advance({ bridge }: Session, trial: Trial, mostSteps: number): void {
  for (let steps = 0; steps < mostSteps && !trial.isOver; steps++) {
    bridge.step();
    bridge.tick();
  }
}

/** One trial's time and result: the referee's, or in a world without a match its own. */
class Trial {
  readonly #session: Session;
  readonly #isRefereed: boolean;
  readonly #lastStep: number;
  readonly #failures = new Map<string, string>();
  #findInterruption: () => string | undefined = () => undefined;
  #before: readonly { distance: number; contactsBegun: number }[] = [];
  #steps = 0;
  #ending: TrialResult | Failure | undefined;

  constructor(session: Session, seconds: number) {
    this.#session = session;
    this.#isRefereed = session.bridge.world.match !== undefined;
    this.#lastStep = Math.round(seconds / STEP);
  }

  get isOver(): boolean {
    return this.#ending !== undefined;
  }

  get time(): number {
    return round(this.#steps * STEP, 6);
  }

  start(): void {
    const { bridge, referee, programs } = this.#session;
    for (const robot of bridge.robots) robot.checkMayStart();
    if (this.#isRefereed) {
      referee.start(0);
    } else {
      bridge.arena.settle();
      for (const { target } of rewindEntrants(programs)) target.run();
      const { arena } = bridge;
      const findMishap = watchForInterruptions(bridge);
      this.#findInterruption = () => {
        if (bridge.stopped) return 'The emergency stop was used.';
        return bridge.arena === arena ? findMishap() : 'The arena was reset.';
      };
    }
    this.#before = bridge.robots.map(({ body: { distance, contactsBegun } }) => ({
      distance,
      contactsBegun,
    }));
  }

  noteFailure(robotName: string, reason: string): void {
    this.#failures.set(robotName, reason);
    this.#session.referee.forfeit(robotName, reason);
  }

  step(): void {
    if (this.isOver) return;
    this.#steps++;
    const interruption = this.#findInterruption();
    if (interruption) this.#end(interruption);
    else if (this.#isRefereed ? !this.#session.referee.isUnderWay : this.#steps >= this.#lastStep)
      this.#end();
  }

  cutShort(): void {
    this.#session.referee.decide();
    if (!this.isOver) this.#end();
  }

  result(): TrialResult {
    if (!this.#ending || this.#ending instanceof Failure)
      throw this.#ending ?? new Error('The trial is not over.');
    // In real time, a program that hangs near the end is found out only after it.
    const robots = this.#ending.robots.map((result) => ({
      ...result,
      failure: this.#failures.get(result.robot),
    }));
    return { ...this.#ending, robots };
  }

  #end(interruption?: string): void {
    const { bridge, referee, programs } = this.#session;
    const match = this.#isRefereed ? referee.state() : undefined;
    for (const { robot, ending } of programs.all)
      if (ending && ending.kind !== 'stopped') this.#failures.set(robot.name, ending.reason);
    stopPrograms(programs);
    if (match?.outcome === 'interrupted' || interruption) {
      this.#ending = new Failure(`The trial was interrupted. ${interruption ?? match?.reason}`);
      return;
    }
    const robots = bridge.robots.map(({ name, body }, index) => ({
      robot: name,
      score: match?.scores[name] ?? 0,
      won: match?.winner === name,
      x: body.x,
      y: body.y,
      distance: body.distance - (this.#before[index]?.distance ?? 0),
      contacts: body.contactsBegun - (this.#before[index]?.contactsBegun ?? 0),
    }));
    this.#ending = { seed: bridge.seed, time: this.time, robots };
  }
}
