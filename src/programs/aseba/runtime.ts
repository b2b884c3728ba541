import { EventEmitter } from 'eventemitter3';
import { STEP } from '../../arena/body.js';
import type { CompiledProgram } from '../../aseba/compiler/compile.js';
import { type Description, type Span, variableSpans } from '../../aseba/description.js';
import { type Command, HOST_ID, type Message } from '../../aseba/messages.js';
import { EMPTY_PROGRAM, INIT_EVENT } from '../../aseba/opcodes.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../../aseba/thymio/firmware.js';
import { SimulatedMedia } from '../../aseba/thymio/media.js';
import { ThymioNode, withVariables } from '../../aseba/thymio/node.js';
import type { ThymioHardware } from '../../aseba/thymio/peripherals.js';
import type { SdCard } from '../../aseba/thymio/sd-card.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { AT_REST, type Wheels } from '../../geometry/wheels.js';
import { toInt16 } from '../../support/numbers.js';
import { type Ending, type ProgramState, STOPPED } from '../program.js';
import {
  physicalHardware,
  REAL_VARIABLES,
  showLeds,
  SPEED_PER_UNIT,
  toTargets,
  virtualHardware,
} from './hardware.js';
import { Inputs } from './inputs.js';

/** Aseba 1.6 refuses a node that announces more. */
const PROTOCOL = 5;
const STEP_MICROSECONDS = Math.round(STEP * 1e6);
/** Tools such as asebahttp load one of these as they connect. */
const EMPTY_PROGRAMS = [EMPTY_PROGRAM, [3, INIT_EVENT, 3, 0]].map(String);
const STARTERS: Message['type'][] = ['reset', 'run', 'step'];

const VIRTUAL = thymioMachine(NEWEST_FIRMWARE, PROTOCOL);
const PHYSICAL = withVariables(VIRTUAL, REAL_VARIABLES);

/** A physical robot has `_real.*` too, so its programs' variables lie higher. */
export function descriptionOf(isPhysical: boolean): Description {
  return isPhysical ? PHYSICAL : VIRTUAL;
}

interface RuntimeEvents {
  message: [message: Message];
  ended: [ending: Ending];
  transmit: [value: number];
}

export interface RuntimeOptions {
  readonly nodeId: number;
  /** Of `math.rand`, for the present run. */
  readonly seed: () => number;
  readonly findCard: () => SdCard;
}

/** One robot's VM, and the life of the program in it. Who may do what is for the caller to decide. */
export class Runtime extends EventEmitter<RuntimeEvents> {
  readonly node: ThymioNode;
  readonly inputs: Inputs;
  readonly isPhysical: boolean;
  /** The firmware's variables. */
  readonly spans: ReadonlyMap<string, Span>;
  /** What `load` was given, until other bytecode replaces it. */
  program: CompiledProgram | undefined;
  ending: Ending | undefined;
  readonly #robot: BridgeRobot;
  readonly #hardware: ThymioHardware;
  readonly #seed: () => number;
  readonly #targetsAddress: number;
  #hasCode = false;
  #ledsShown = 0;

  constructor(robot: BridgeRobot, { nodeId, seed, findCard }: RuntimeOptions) {
    super();
    const outputs = {
      send: (message: Message) => this.#show(message),
      transmit: (value: number) => this.state === 'running' && this.emit('transmit', value),
      restarted: () => this.#unload('it restarted the robot'),
    };
    this.isPhysical = robot.physical !== undefined;
    this.#robot = robot;
    this.#seed = seed;
    this.#hardware = this.isPhysical
      ? physicalHardware(robot, outputs)
      : virtualHardware(robot, outputs, new SimulatedMedia(findCard));
    const extraVariables = this.isPhysical ? REAL_VARIABLES : [];
    this.node = new ThymioNode(this.#hardware, { nodeId, protocol: PROTOCOL, seed: seed(), extraVariables });
    this.inputs = new Inputs(this.node);
    this.spans = variableSpans(this.node.description);
    this.#targetsAddress = this.spans.get('motor.left.target')?.address ?? NaN;
  }

  get isActive(): boolean {
    return this.#hasCode && !this.ending;
  }

  get state(): ProgramState {
    if (this.isActive) return this.node.running ? 'running' : 'paused';
    return this.#hasCode ? 'stopped' : 'none';
  }

  /** In cm/s: what the motor targets say. */
  get targets(): Wheels {
    const { memory } = this.node;
    const [left, right] = [memory[this.#targetsAddress] ?? 0, memory[this.#targetsAddress + 1] ?? 0];
    return { left: left * SPEED_PER_UNIT, right: right * SPEED_PER_UNIT };
  }

  /** Whether this message leaves a program paused or running, which then needs the robot. */
  isStartedBy(message: Message): boolean {
    if (message.type !== 'setBytecode') return this.#hasCode && STARTERS.includes(message.type);
    return message.start !== 0 || !EMPTY_PROGRAMS.includes(String(message.words));
  }

  /** The wheels whose targets this message sets, with no running program to decide. */
  wheelsSetBy(message: Message): (keyof Wheels)[] {
    if (this.state === 'running' || message.type !== 'setVariables') return [];
    const first = this.#targetsAddress - message.start;
    return (['left', 'right'] as const).filter((_, index) => message.values[first + index] !== undefined);
  }

  clearTargets(): void {
    this.#setTargets(AT_REST);
  }

  /** Bytecode may come in any order, since none of it runs before it is told to. */
  receive(message: Message, stopReason = STOPPED.reason): void {
    const starts = this.isStartedBy(message);
    if (message.type === 'setBytecode') {
      if (!starts) this.#unload(STOPPED.reason);
      this.program = undefined;
    } else if (starts && this.ending?.kind === 'ended' && message.type !== 'reset') this.#command('reset');
    if (starts) this.#activate();
    // A reset has zeroed the sensors, and a program's first instruction must not see a table's edge.
    if (starts && message.type !== 'setBytecode') this.node.readSensors();
    this.showCommand();
    this.node.receive(message);
    if (message.type === 'stop') this.#finish({ kind: 'stopped', reason: stopReason });
  }

  load(program: CompiledProgram): void {
    const { node } = this;
    this.#activate();
    this.program = program;
    this.#command('clearAllBreakpoints');
    node.receive({
      type: 'setBytecode',
      source: HOST_ID,
      target: node.id,
      start: 0,
      words: program.bytecode,
    });
    this.rewind();
  }

  /** Back to before the first instruction, from where the same seed gives the same run. */
  rewind(): void {
    this.#activate();
    this.node.rewind(this.#seed());
    this.node.readSensors();
  }

  step(arenaStep: number): void {
    this.inputs.step(this.#robot, arenaStep);
    this.node.advance(STEP_MICROSECONDS);
  }

  /** Ends the program from outside, and tells its tools why. */
  end(ending: Ending): void {
    if (!this.isActive) return;
    this.#finish(ending);
    const text = `The program was ended: ${ending.reason}.`;
    this.#show({ type: 'nodeError', source: this.node.id, pc: 0, text });
    this.#command('stop');
  }

  /** With no program, the targets say what the robot does. So a speed from before a stop never comes back. */
  showCommand(): void {
    if (!this.isActive) this.#setTargets(toTargets(this.#robot.command));
  }

  showLeds(): void {
    const { leds } = this.node;
    if (leds.revision !== this.#ledsShown) showLeds(this.#robot, leds);
    this.#ledsShown = leds.revision;
  }

  #command(type: Extract<Command['type'], 'reset' | 'stop' | 'clearAllBreakpoints'>): void {
    this.node.receive({ type, source: HOST_ID, target: this.node.id });
  }

  #activate(): void {
    if (this.isActive) return;
    // Neither the speeds nor the LEDs of the robot's last controller are the program's.
    this.#setTargets(AT_REST);
    this.#ledsShown = NaN;
    this.#hasCode = true;
    this.ending = undefined;
  }

  #show(message: Message): void {
    const failure = failureIn(message, this.program);
    if (failure) this.#finish(failure);
    this.emit('message', message);
  }

  #unload(reason: string): void {
    this.#finish({ kind: 'stopped', reason });
    this.#hasCode = false;
    this.program = undefined;
  }

  #finish(ending: Ending): void {
    if (!this.isActive) return;
    this.ending = ending;
    this.#setTargets(AT_REST);
    this.#hardware.media?.reset();
    this.emit('ended', ending);
  }

  #setTargets({ left, right }: Wheels): void {
    this.node.memory.set([Math.round(left), Math.round(right)], this.#targetsAddress);
  }
}

/** The failure that a message of the VM reports, if it reports one. */
function failureIn(message: Message, program: CompiledProgram | undefined): Ending | undefined {
  const fault = faultIn(message);
  if (fault === undefined || !('pc' in message)) return undefined;
  const { pc } = message;
  const line = program?.lines[pc];
  return line
    ? { kind: 'failed', reason: `it failed in line ${line} (${fault})`, pc, line }
    : { kind: 'failed', reason: `it failed (${fault})`, pc };
}

function faultIn(message: Message): string | undefined {
  if (message.type === 'divisionByZero') return 'division by zero';
  if (message.type === 'nodeError') return message.text;
  if (message.type !== 'arrayOutOfBounds') return undefined;
  const [size = 0, index = 0] = message.details;
  return `index ${toInt16(index)} in an array of ${size}`;
}
