import type { Bridge } from '../bridge/bridge.js';
import type { Lease } from '../bridge/control.js';
import { reportSensors } from '../bridge/sensor-report.js';
import type { SensorReport } from '../bridge/state.js';
import { AT_REST } from '../geometry/wheels.js';
import type { Script, ScriptAnswer } from './script-messages.js';
import { ScriptThread } from '../program-files/javascript.js';

/** The robots that play one file. */
interface Team {
  readonly robots: readonly string[];
  readonly thread: ScriptThread;
}

/** Lets the JavaScript programs of one trial drive their robots. Each file has a thread, so none hangs another. */
export class Scripts {
  readonly #teams: readonly Team[];
  readonly #leases = new Map<string, Lease>();

  constructor(
    private readonly bridge: Bridge,
    scripts: readonly Script[],
    private readonly onFailure: (robotName: string, reason: string) => void,
  ) {
    this.#teams = Array.from(robotsByFile(scripts), ([path, robots]) => ({
      robots,
      thread: new ScriptThread(path, robots, bridge.seed),
    }));
  }

  /** Resolves, once the programs are loaded, with what lets them take their robots. */
  async load(): Promise<() => void> {
    const answers = await Promise.all(this.#teams.map(({ thread }) => thread.loaded));
    const controller = { label: 'a JavaScript program', yields: false, timesOut: true, isProgram: true };
    return () => {
      for (const robot of this.#teams.flatMap(({ robots }) => robots)) {
        const onLost = (reason: string): void => this.onFailure(robot, reason);
        this.#leases.set(robot, this.bridge.take(robot, { ...controller, onLost }));
      }
      this.#obey(answers);
    };
  }

  /** Gives each program its robot's sensors, and the robot the speeds. Real robots stand while an answer is late. */
  async control(time: number): Promise<void> {
    const read = (robot: string): SensorReport | undefined =>
      this.#leases.get(robot)?.held ? reportSensors(this.bridge.robot(robot)) : undefined;
    const standStill = (): void => {
      for (const [robot, lease] of this.#leases) if (this.bridge.isPhysical(robot)) lease.setSpeed(AT_REST);
    };
    const asked = this.#teams.map(({ robots, thread }) =>
      thread.ask({ time, readings: robots.map(read) }, standStill),
    );
    this.#obey(await Promise.all(asked));
  }

  release(): void {
    for (const lease of this.#leases.values()) lease.release();
  }

  async close(): Promise<void> {
    this.release();
    await Promise.all(this.#teams.map(({ thread }) => thread.close()));
  }

  /** The answers are in the teams' order. */
  #obey(answers: readonly ScriptAnswer[]): void {
    this.#teams.forEach(({ robots }, team) =>
      robots.forEach((robot, index) => {
        const [part, lease] = [answers[team]?.[index], this.#leases.get(robot)];
        if (!part || !('reason' in part)) return part && lease?.setSpeed(part);
        lease?.release();
        this.onFailure(robot, part.reason);
      }),
    );
  }
}

export function robotsByFile(scripts: readonly Script[]): Map<string, string[]> {
  const teams = new Map(scripts.map(({ path }): [string, string[]] => [path, []]));
  for (const { robot, path } of scripts) teams.get(path)?.push(robot);
  return teams;
}
