import type { Bridge } from '../../bridge/bridge.js';
import type { Lease } from '../../bridge/control.js';
import { reportSensors } from '../../bridge/sensor-report.js';
import { AT_REST } from '../../geometry/wheels.js';
import type { Script, ScriptAnswer } from './script-messages.js';
import { Breakdown, ScriptThread } from './script-thread.js';

/** Lets the JavaScript programs of one trial drive their robots. */
export class Scripts {
  /** Set once one program has brought down all. */
  isBroken = false;
  readonly #thread: ScriptThread;
  #leases: Lease[] = [];

  constructor(
    private readonly bridge: Bridge,
    private readonly scripts: readonly Script[],
    private readonly onFailure: (robotName: string, reason: string) => void,
  ) {
    this.#thread = new ScriptThread(scripts, bridge.seed);
  }

  /** Resolves, once the programs are loaded, with what lets them take their robots. */
  async load(): Promise<() => void> {
    const answer = await this.#thread.loaded;
    const controller = { label: 'a JavaScript program', yields: false, timesOut: true, isProgram: true };
    return () => {
      this.#leases = this.scripts.map(({ robot }) =>
        this.bridge.take(robot, { ...controller, onLost: (reason) => this.onFailure(robot, reason) }),
      );
      this.#obey(answer);
    };
  }

  /** Gives each program its robot's sensors, and the robot the speeds. Robots stand while the answer is late. */
  async control(time: number): Promise<void> {
    const readings = this.scripts.map(({ robot }, index) =>
      this.#leases[index]?.held ? reportSensors(this.bridge.robot(robot)) : undefined,
    );
    const standStill = (): void =>
      this.scripts.forEach(
        ({ robot }, index) => this.bridge.isPhysical(robot) && this.#leases[index]?.setSpeed(AT_REST),
      );
    this.#obey(await this.#thread.ask({ time, readings }, standStill));
  }

  release(): void {
    for (const lease of this.#leases) lease.release();
  }

  close(): Promise<void> {
    this.release();
    return this.#thread.close();
  }

  #obey(answer: ScriptAnswer | Breakdown): void {
    if (answer instanceof Breakdown) {
      this.isBroken = true;
      this.#fail(answer.culprit, answer.reason);
      return this.release();
    }
    answer.forEach((part, index) => {
      if (part && 'reason' in part) this.#fail(index, part.reason);
      else if (part) this.#leases[index]?.setSpeed(part);
    });
  }

  #fail(index: number, reason: string): void {
    const script = this.scripts[index];
    this.#leases[index]?.release();
    if (script) this.onFailure(script.robot, reason);
  }
}
