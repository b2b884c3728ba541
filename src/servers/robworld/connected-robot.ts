import type { Bridge } from '../../bridge/bridge.js';
import type { Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { authorize, type Principal } from '../../session/policy.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';

/** A robot that a connection drives, or only observes. */
export class ConnectedRobot {
  #lease: Lease | undefined;

  constructor(
    readonly robot: BridgeRobot,
    private readonly client: Principal,
    private readonly arena: Bridge,
  ) {}

  /** `end` is called if the robot is taken away. */
  take(end: (refusal: Refusal) => void): void {
    const { robot, client } = this;
    const onLost = (reason: string): void => {
      const news = `${quote(robot.name)} was stopped and taken from you: ${reason}. Connect again.`;
      if (client.virtualOnly && robot.physical) this.#lease = undefined;
      else end(new Refusal(news, 'conflict'));
    };
    this.#lease = robot.take({ kind: 'driver', label: client.label, client, onLost });
  }

  /** Refuses if the robot is only observed. */
  get lease(): Lease {
    if (this.#lease) return this.#lease;
    authorize(this.client, 'drive', { arena: this.arena, robot: this.robot.name });
    throw new Refusal(`You only observe ${quote(this.robot.name)}. To drive it, connect without "observe".`);
  }

  get drivesRealRobot(): boolean {
    return this.#lease !== undefined && this.robot.physical !== undefined;
  }

  renew(): void {
    this.#lease?.renew();
  }

  release(): void {
    this.#lease?.release();
  }
}
