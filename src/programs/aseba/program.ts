import type { CompiledProgram } from '../../aseba/compiler/compile.js';
import { type Description, firstFreeAddress, type Span } from '../../aseba/description.js';
import { HOST_ID, type Message } from '../../aseba/messages.js';
import type { SdCard } from '../../aseba/thymio/sd-card.js';
import type { Client } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import type { Driver } from '../../devices/driver.js';
import { AT_REST, sameWheels, type Wheels } from '../../geometry/wheels.js';
import { Refusal } from '../../support/errors.js';
import { Random } from '../../support/random.js';
import { ASEBA } from '../compile.js';
import { type Ending, Program, type ProgramHost, type ProgramState, type ProgramView } from '../program.js';
import { descriptionOf, Runtime } from './runtime.js';

/** Before an event's name, it reads as how often that has been raised. */
const RAISED = '_raised.';

/** The program in the VM of one Thymio, virtual or physical. */
export abstract class AsebaProgram extends Program {
  readonly language = ASEBA;
  #nodeId = 0;
  /** Made when it is first needed. */
  #runtime: Runtime | undefined;
  #driver: Driver | undefined;
  #announcedState: ProgramState = 'none';

  constructor(
    host: ProgramHost,
    robot: BridgeRobot,
    private readonly findCard: () => SdCard,
  ) {
    super(host, robot);
  }

  /** A robot obeys its targets whatever its program's state, so a tool may drive by a paused program's lease. */
  protected abstract get speedsInPause(): Wheels | undefined;
  protected abstract get hasTools(): boolean;
  /** Passes a message on to the VM, or refuses it. */
  protected abstract take(message: Message, client: Client | undefined): void;

  get nodeId(): number {
    return this.#nodeId;
  }

  /** What to compile against. */
  get description(): Description {
    return descriptionOf(this.robot.physical !== undefined);
  }

  get state(): ProgramState {
    return this.runtime?.state ?? 'none';
  }

  get ending(): Ending | undefined {
    return this.#runtime?.ending;
  }

  get program(): CompiledProgram | undefined {
    return this.runtime?.program;
  }

  get code(): object | undefined {
    return this.program;
  }

  /** Where the handler stands that has begun and not ended, if there is one. */
  get handlerAddress(): number | undefined {
    return this.runtime?.node.handlerAddress;
  }

  override get busyAt(): { line: number | undefined } | undefined {
    const pc = this.state === 'running' ? this.handlerAddress : undefined;
    return pc === undefined ? undefined : { line: this.program?.lines[pc] };
  }

  override get kind(): 'program' | 'timed program' {
    return this.speedsInPause ? 'timed program' : 'program';
  }

  /** There is none while the VM is still that of a device that has gone, or of a robot that has since got one. */
  protected get runtime(): Runtime | undefined {
    return this.#runtime?.isPhysical === (this.robot.physical !== undefined) ? this.#runtime : undefined;
  }

  renumber(nodeId: number): void {
    if (nodeId === this.#nodeId) return;
    this.#nodeId = nodeId;
    if (this.#runtime) this.#runtime.node.id = nodeId;
    this.emit('replaced');
  }

  load(program: CompiledProgram, client?: Client): void {
    const free = firstFreeAddress(this.description);
    if (
      program.bytecode.length > this.description.bytecodeSize ||
      [...program.variables.values()].some(({ address }) => address < free)
    )
      throw new Refusal('The program was compiled for another robot. Compile it for this one.', 'conflict');
    this.takeRobot(client);
    this.updateRuntime().load(program);
    this.#settleStart();
  }

  reset(client?: Client): void {
    this.checkMayStart(client);
    this.takeRobot(client);
    this.updateRuntime().rewind();
    this.#settleStart();
  }

  run(client?: Client): void {
    if (!this.isActive) this.reset(client);
    // The firmware would stop at the same breakpoint again at once.
    else if (this.runtime?.node.hasReachedBreakpoint) this.take(this.command('step'), client);
    if (!this.isActive) return;
    this.take(this.command('run'), client);
    this.#settleStart();
  }

  end(ending: Ending): void {
    this.#runtime?.end(ending);
    this.settle();
  }

  step(): void {
    this.updateRuntime().step(this.host.bridge.arena.steps);
    this.settle();
  }

  /** A `prox.comm` value, with how strongly each proximity sensor saw it. */
  hear(value: number, intensities: readonly number[]): void {
    if (this.state !== 'running') return;
    this.runtime?.node.hear(value, intensities);
    this.settle();
  }

  override read(name: string): number[] {
    const { node, spans, program } = this.updateSensors();
    // For other languages, which cannot handle the firmware's events.
    if (name.startsWith(RAISED)) return [node.timesRaised(name.slice(RAISED.length))];
    const span = spans.get(name) ?? program?.variables.get(name);
    return span ? wordsOf(node.memory, span) : (super.read(name) as number[]);
  }

  /** The firmware's, and then those of a program that came by `load`. */
  variables(): Map<string, number[]> {
    const { node, spans, program } = this.updateSensors();
    const all = [...spans, ...(program?.variables ?? [])];
    return new Map(all.map(([name, span]) => [name, wordsOf(node.memory, span)]));
  }

  inspect(): ProgramView {
    const variables = Object.fromEntries(this.variables());
    return {
      variables,
      own: [...(this.program?.variables.keys() ?? [])],
      line: this.busyAt?.line,
      output: [],
    };
  }

  protected command(type: 'run' | 'pause' | 'step' | 'stop'): Message {
    return { type, source: HOST_ID, target: this.#nodeId };
  }

  /** Brings the wheels, the LEDs and the listeners up to date with the VM. */
  protected settle(): void {
    const runtime = this.#runtime;
    if (!runtime) return;
    if (runtime.isActive) {
      const speeds = runtime.node.running ? runtime.targets : (this.speedsInPause ?? AT_REST);
      // A halt that leaves the program its robot, as a reset does to a virtual one, needs a new command.
      if (this.robot.haltReason || !sameWheels(speeds, this.robot.command)) this.lease?.setSpeed(speeds);
    }
    runtime.showLeds();
    this.askForSteps(runtime.isActive || this.hasTools || runtime.inputs.arePending);
    if (runtime.state !== this.#announcedState) this.emit('state', (this.#announcedState = runtime.state));
  }

  protected updateSensors(): Runtime {
    const runtime = this.updateRuntime();
    if (!this.needsSteps) runtime.node.readSensors();
    runtime.showCommand();
    return runtime;
  }

  /** Gives the runtime for what the robot is now. A device may have come, gone or reconnected since the last call. */
  protected updateRuntime(): Runtime {
    const { physical } = this.robot;
    const runtime = this.runtime ?? this.#replaceRuntime();
    const driver = physical?.device.driver;
    if (driver === this.#driver) return runtime;
    this.#driver = driver;
    runtime.inputs.follow(driver?.onBoard);
    if (physical && !driver) this.emit('message', { type: 'disconnected', source: this.#nodeId });
    return runtime;
  }

  #settleStart(): void {
    this.settle();
    this.checkHasStarted();
  }

  #replaceRuntime(): Runtime {
    const { robot, host, findCard } = this;
    const earlier = this.#runtime;
    const runtime = new Runtime(robot, {
      nodeId: this.#nodeId,
      seed: () => new Random(host.bridge.seed, 'math.rand', robot.name).uniform(0, 2 ** 16),
      findCard,
    });
    runtime.on('transmit', (value) => host.transmit(robot, value));
    runtime.on('message', (message) => this.emit('message', message));
    runtime.on('ended', (ending) => {
      this.noteEnding(ending);
      this.emit('ended', ending);
    });
    this.#runtime = runtime;
    this.#driver = undefined;
    earlier?.inputs.follow(undefined);
    if (earlier) this.emit('replaced');
    return runtime;
  }
}

function wordsOf(memory: Int16Array, { address, size }: Span): number[] {
  return Array.from(memory.subarray(address, address + size));
}
