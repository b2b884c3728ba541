import { EventEmitter } from 'node:events';
import { variableSpans } from '../../aseba/description.js';
import type { Message } from '../../aseba/messages.js';
import { ThymioNode } from '../../aseba/thymio/node.js';
import type { ProgramPort, ProgramPortEvents, ProgramState } from '../../robots/devices/program-port.js';
import { AT_REST, limitWheels, scaleWheels, type Wheels } from '../../geometry/wheels.js';
import type { BridgeRobot } from '../../bridge/robot.js';

/** The firmware's speed at which the model reaches its top speed. */
const TOP_TARGET = 500;
/** Aseba 1.6 refuses a node that announces more. */
const PROTOCOL = 5;
const ERRORS: Message['type'][] = ['arrayOutOfBounds', 'divisionByZero', 'nodeError'];

/** What the ports of virtual and physical Thymios have in common. */
export type Port = EventEmitter<ProgramPortEvents> &
  Pick<ProgramPort, 'state' | 'wanted' | 'receive' | 'hear' | 'tap' | 'end'>;

/** A virtual Thymio as an Aseba node: our VM, with the arena for its hardware. */
export class VirtualPort extends EventEmitter<ProgramPortEvents> implements Port {
  readonly node: ThymioNode;
  readonly #robot: BridgeRobot;
  /** In cm/s for one of the firmware's units. */
  readonly #scale: number;
  readonly #targets: Record<keyof Wheels, Int16Array>;
  readonly #targetsAddress: number;
  #program: 'absent' | 'ended' | 'stopped' | 'active' = 'absent';

  constructor(
    robot: BridgeRobot,
    readonly nodeId: number,
    seed: number,
  ) {
    super();
    this.#robot = robot;
    this.#scale = robot.model.topSpeed / TOP_TARGET;
    const readings = (sensor: 'proximity' | 'ground'): number[] =>
      robot.readings().world[sensor].map(Math.round);
    this.node = new ThymioNode(
      {
        send: (message) => this.#show(message),
        drive: () => undefined,
        speeds: () => this.#commandedTargets(),
        proximity: () => readings('proximity'),
        ground: () => readings('ground'),
        transmit: (value) => this.state === 'running' && this.emit('transmit', value),
        restarted: () => this.#finish('absent', 'it restarted'),
      },
      { nodeId, protocol: PROTOCOL, seed: seed + nodeId },
    );
    this.#targets = {
      left: this.node.variable('motor.left.target'),
      right: this.node.variable('motor.right.target'),
    };
    this.#targetsAddress = variableSpans(this.node.description).get('motor.left.target')?.address ?? NaN;
    this.node.readSensors();
  }

  get state(): ProgramState {
    if (this.#program === 'active') return this.node.running ? 'running' : 'paused';
    return this.#program === 'stopped' ? 'stopped' : 'none';
  }

  get wanted(): Wheels {
    return this.state === 'running' ? this.#targetSpeeds() : AT_REST;
  }

  step(): void {
    if (this.#program !== 'active') this.#setTargets(this.#commandedTargets());
    this.node.step();
  }

  receive(message: Message): void {
    const { node } = this;
    if (message.type === 'setBytecode') this.#program = 'active';
    if (this.#program !== 'absent' && ['reset', 'run', 'step'].includes(message.type)) {
      if (this.#program === 'ended') node.receive({ ...message, type: 'reset', target: this.nodeId });
      this.#program = 'active';
    }
    const writesTargets =
      this.#program !== 'active' &&
      message.type === 'setVariables' &&
      message.start < this.#targetsAddress + 2 &&
      message.start + message.values.length > this.#targetsAddress;
    // The other wheel keeps what it does now, so that a speed from before a stop never comes back.
    if (writesTargets) this.#setTargets(this.#commandedTargets());
    // A reset has zeroed them, and a program's first instruction must not see a table's edge.
    if (message.type === 'run' || message.type === 'step') node.readSensors();

    node.receive(message);
    if (message.type === 'stop' && this.#program === 'active') this.#finish('stopped', 'it was stopped');
    if (writesTargets) this.emit('targets', this.#targetSpeeds());
  }

  hear(value: number, intensities: readonly number[]): void {
    if (this.state === 'running') this.node.hear(value, intensities);
  }

  tap(): void {
    this.node.tap();
  }

  end(reason: string): void {
    if (this.#program !== 'active') return;
    this.#finish('ended', reason);
    this.#show({ type: 'nodeError', source: this.nodeId, pc: 0, text: `The program was ended: ${reason}.` });
    this.node.receive({ type: 'stop', source: 0, target: this.nodeId });
  }

  #show(message: Message): void {
    if (this.#program === 'active' && ERRORS.includes(message.type)) this.#finish('stopped', 'it failed');
    this.emit('message', message);
  }

  #finish(program: 'absent' | 'ended' | 'stopped', reason: string): void {
    this.#program = program;
    this.#setTargets(AT_REST);
    this.emit('ended', reason);
  }

  #commandedTargets(): Wheels {
    return limitWheels(scaleWheels(this.#robot.command, 1 / this.#scale), TOP_TARGET);
  }

  #targetSpeeds(): Wheels {
    return scaleWheels({ left: this.#targets.left[0] ?? 0, right: this.#targets.right[0] ?? 0 }, this.#scale);
  }

  #setTargets({ left, right }: Wheels): void {
    this.#targets.left[0] = Math.round(left);
    this.#targets.right[0] = Math.round(right);
  }
}
