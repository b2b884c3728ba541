import { STEP } from '../arena/body.js';
import type { CompiledProgram } from '../aseba/compiler/compile.js';
import { compileFile } from '../aseba/compiler/program-file.js';
import { stopPrograms } from '../session/match/entrants.js';
import type { AsebaTarget } from '../programs/aseba/target.js';
import type { Session } from '../session/session.js';
import type { AsebaEntry, Entries } from './entries.js';
import { Scripts } from './scripts.js';
import { Trial, type TrialResult } from './trial.js';

/** Between two calls of a JavaScript program: 20 a second. */
const STEPS_PER_CALL = 5;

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
      // Before the programs are loaded, since its reset would end that of a real robot.
      if (bridge.world.match) session.referee.ready();
      for (const [target, program] of this.compile(session)) target.load(program);
      trial.start();
      startScripts?.();
      bridge.on('step', follow);
      while (!trial.isOver) {
        if (scripts) await scripts.control(trial.time);
        if (!session.stepsAtOnce) await session.wait(STEPS_PER_CALL * STEP);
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

function advance(session: Session, trial: Trial, mostSteps: number): void {
  for (let steps = 0; steps < mostSteps && !trial.isOver; steps++) session.advance(STEP);
}
