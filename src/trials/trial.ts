import { languageOfFile } from '../program-files/read.js';
import { type Compiled, loadLanguage } from '../programs/compile.js';
import type { Session } from '../session/session.js';
import { Failure } from '../support/errors.js';
import { printable } from '../support/text.js';
import type { Entry } from './entries.js';
import { HangWatch } from '../programs/hang-watch.js';

/** Seconds. */
const POLL_PERIOD = 0.05;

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

/** Has the referee play trials, each in a session that is at the start of its seed. */
export class TrialPlayer {
  readonly #compiled = new Map<string, Compiled>();

  /** `seconds` is the length of a trial in a world without a match. */
  constructor(
    private readonly entries: readonly Entry[],
    private readonly seconds: number,
    private readonly onPrint = printAside,
  ) {}

  /** Compiles each program only once. A faulty one is an `InputError`. */
  async compile({ programs }: Session): Promise<void> {
    for (const entry of this.entries.filter(({ robot }) => !this.#compiled.has(robot))) {
      const language = await loadLanguage(languageOfFile(entry.file));
      this.#compiled.set(entry.robot, programs.compile(entry.robot, language, entry));
    }
  }

  /** A trial that is interrupted, as by a lost link, has no result and is a `Failure`. */
  async play(session: Session): Promise<TrialResult> {
    const { programs, referee } = session;
    await this.compile(session);
    referee.secondsWithoutMatch = this.seconds;
    programs.logsEndings = false;
    programs.on('print', this.onPrint);
    try {
      // Before the programs are loaded, since its reset would end that of a real robot.
      referee.ready();
      for (const [robot, compiled] of this.#compiled) programs.load(robot, compiled);
      await programs.pending;
      referee.start(0);
      const travels = await followBout(session);
      const { outcome, reason, time, scores, winner } = referee.result;
      if (outcome === 'interrupted') throw new Failure(`The trial was interrupted. ${reason}`);
      // In real time, a program that hangs near the end is found out only after it.
      await programs.pending;
      const robots = travels.map(({ robot, ...travel }) => {
        const { ending } = programs.of(robot);
        const failure = ending?.kind === 'failed' || ending?.kind === 'ended' ? ending.reason : undefined;
        return { robot, score: scores[robot] ?? 0, won: winner === robot, ...travel, failure };
      });
      return { seed: session.bridge.seed, time, robots };
    } finally {
      programs.off('print', this.onPrint).stopAll();
    }
  }
}

/** Standard output is for the rows. */
function printAside(robotName: string, text: string): void {
  console.error(printable(`${robotName}: ${text}`));
}

type Travel = Omit<RobotResult, 'score' | 'won' | 'failure'>;

/** Lets time pass until the referee has ended the bout, and gives where each robot had got to at that step. */
async function followBout(session: Session): Promise<Travel[]> {
  const { bridge, programs, referee } = session;
  const starts = bridge.robots.map(({ body }) => ({
    body,
    distance: body.distance,
    contacts: body.contactsBegun,
  }));
  const measure = (): Travel[] =>
    starts.map(({ body, distance, contacts }) => ({
      robot: body.name,
      x: body.x,
      y: body.y,
      distance: body.distance - distance,
      contacts: body.contactsBegun - contacts,
    }));
  const hangWatches = programs.all.map((program) => new HangWatch(program));
  let travels: Travel[] | undefined;
  let steps = 0;
  const follow = (): void => {
    steps++;
    for (const watch of hangWatches) watch.check(steps);
    if (!referee.isUnderWay) travels ??= measure();
  };
  bridge.on('step', follow);
  while (referee.isUnderWay) {
    const waiting = session.stepsAtOnce ? (session.step() ?? session.drain?.()) : session.wait(POLL_PERIOD);
    if (waiting) await waiting;
  }
  bridge.off('step', follow);
  return travels ?? measure();
}
