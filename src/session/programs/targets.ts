import { EventEmitter } from 'node:events';
import { hearersOf } from '../../arena/sensors/signal.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { AsebaTarget } from './target.js';

/** The world's Thymios as Aseba targets, in world order, and the infrared messages between them. */
export class AsebaTargets extends EventEmitter<{ changed: [] }> {
  all: readonly AsebaTarget[] = [];
  readonly #bridge: Bridge;

  constructor(bridge: Bridge) {
    super();
    this.#bridge = bridge;
    this.#followWorld();
    bridge.on('world', () => this.#followWorld());
    bridge.on('step', () => this.all.forEach((target) => target.step()));
  }

  /** The k-th Thymio is node k + 1, whatever id a real robot has. */
  #followWorld(): void {
    const before = this.all;
    const thymios = this.#bridge.robots.filter(({ model }) => model.type === 'thymio2');
    this.all = thymios.map((robot, index) =>
      before[index]?.robot === robot ? before[index] : this.#create(robot, index + 1),
    );
    before.forEach((target, index) => target === this.all[index] || target.close('the world was reloaded'));
    this.emit('changed');
  }

  #create(robot: BridgeRobot, nodeId: number): AsebaTarget {
    return new AsebaTarget(this.#bridge, robot, nodeId).on('transmit', (value) => {
      for (const [body, intensities] of hearersOf(this.#bridge.arena, robot.body)) {
        this.all.find((target) => target.robot.body === body)?.hear(value, intensities);
      }
    });
  }
}
