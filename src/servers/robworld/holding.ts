import type { Client, Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { Access } from '../access.js';

/** A connection's hold on one robot, which it drives or only observes. */
export class Holding {
  #lease: Lease | undefined;

  /** `end` is called if the robot is taken away. */
  constructor(
    readonly robot: BridgeRobot,
    private readonly client: Client,
    private readonly access: Access,
    observes: boolean,
    end: (refusal: Refusal) => void,
  ) {
    if (!wouldDrive(robot, client, access, observes)) return;
    const virtualOnly = !access.mayMove(client.address);
    this.#lease = robot.take({
      label: client.label,
      kind: 'driver',
      client: Object.assign(client, { virtualOnly }),
      onLost: (reason) => {
        if (virtualOnly && robot.physical) this.#lease = undefined;
        else
          end(
            new Refusal(
              `${quote(robot.name)} was stopped and taken from you: ${reason}. Connect again.`,
              'conflict',
            ),
          );
      },
    });
  }

  /** Refuses if the robot is only observed. */
  get lease(): Lease {
    if (this.#lease) return this.#lease;
    const { name, physical } = this.robot;
    if (physical) this.access.checkMayMove(this.client.address, name);
    throw new Refusal(`You only observe ${quote(name)}. To drive it, connect without "observe".`);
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

/** Whoever may not move a physical robot can still read it, but must not keep it from those who may. */
export function wouldDrive(robot: BridgeRobot, client: Client, access: Access, observes: boolean): boolean {
  return !observes && (!robot.physical || access.mayMove(client.address));
}
