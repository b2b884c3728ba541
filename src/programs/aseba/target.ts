import { EventEmitter } from 'eventemitter3';
import type { CompiledProgram } from '../../aseba/compiler/compile.js';
import type { Description, Span } from '../../aseba/description.js';
import { HOST_ID, isQuery, type Message } from '../../aseba/messages.js';
import type { Button } from '../../aseba/thymio/firmware.js';
import type { SdCard } from '../../aseba/thymio/sd-card.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { Client } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import type { Driver } from '../../devices/driver.js';
import { Refusal } from '../../support/errors.js';
import { Random } from '../../support/random.js';
import { quote } from '../../support/text.js';
import { WheelControl } from './control.js';
import type { Ending } from './ending.js';
import { allSpans, checkFits, checkMessage, spanOf } from './names.js';
import { type ProgramState, Runtime } from './runtime.js';

/** The top of `mic.intensity`. */
const CLAP_INTENSITY = 255;
/** On the robot these zero the motor targets, or are how a tool stops it. */
const STOPPERS: Message['type'][] = ['setBytecode', 'reset', 'stop', 'reboot'];

interface TargetEvents {
  message: [message: Message];
  state: [state: ProgramState];
  ended: [ending: Ending];
  /** Its description or its node id has changed, so what clients know of it no longer holds. */
  replaced: [];
}

/** What a target needs of the session's programs. */
export interface TargetHost {
  readonly bridge: Bridge;
  cardOf(robotName: string): SdCard;
  transmit(robot: BridgeRobot, value: number): void;
  /** Some target's `needsSteps` has changed. */
  noteNeeds(): void;
}

/**
 * One Thymio, virtual or physical, as something that runs Aseba programs. What a lock, a group, another
 * controller or the emergency stop rules out gets a `Refusal`. The daemon's own callers name no client.
 */
export class AsebaTarget extends EventEmitter<TargetEvents> {
  /** A robot with no program and no client costs nothing in a step. */
  needsSteps = false;
  readonly #host: TargetHost;
  readonly #control: WheelControl;
  readonly #clients = new Set<Client>();
  #nodeId: number;
  /** Made when it is first needed. */
  #runtime: Runtime | undefined;
  #driver: Driver | undefined;
  #announcedState: ProgramState = 'none';

  constructor(
    host: TargetHost,
    readonly robot: BridgeRobot,
    nodeId: number,
  ) {
    super();
    this.#host = host;
    this.#nodeId = nodeId;
    this.#control = new WheelControl(
      robot,
      (reason) => this.#end(reason),
      () => this.#runtime?.clearTargets(),
    );
  }

  get nodeId(): number {
    return this.#nodeId;
  }

  set nodeId(id: number) {
    if (id === this.#nodeId) return;
    this.#nodeId = id;
    if (this.#runtime) this.#runtime.node.id = id;
    this.emit('replaced');
  }

  get isOnline(): boolean {
    return !this.robot.physical || this.robot.physical.device.driver !== undefined;
  }

  /** What to compile against. A physical robot has `_real.*` too, so its programs' variables lie higher. */
  get description(): Description {
    return this.#current().node.description;
  }

  get state(): ProgramState {
    return this.#runtime ? this.#current().state : 'none';
  }

  /** Whether a program is running or paused, and so holds the robot. */
  get isActive(): boolean {
    return this.state === 'running' || this.state === 'paused';
  }

  /** The client that has set the wheels by writing their targets. */
  get driverByHand(): Client | undefined {
    return this.#control.driverByHand;
  }

  get ending(): Ending | undefined {
    return this.#runtime?.ending;
  }

  get program(): CompiledProgram | undefined {
    return this.#runtime && this.#current().program;
  }

  /** Where the handler stands that has begun and not ended, if there is one. */
  get handlerAddress(): number | undefined {
    return this.#runtime?.node.handlerAddress;
  }

  /** Leaves the program paused before its first instruction. */
  load(program: CompiledProgram, client?: Client): void {
    const runtime = this.#current();
    checkFits(program, runtime.node.description);
    this.#control.takeForProgram(client);
    runtime.load(program);
    this.#settleStart(runtime);
  }

  /** A paused program goes on, and a stopped one starts from its beginning. */
  run(client?: Client): void {
    if (!this.isActive) this.reset(client);
    // The firmware would stop at the same breakpoint again at once.
    else if (this.#current().node.hasReachedBreakpoint) this.#command('step', client);
    if (this.isActive) this.#command('run', client);
  }

  pause(client?: Client): void {
    this.#command('pause', client);
  }

  /** Leaves the program paused before its first instruction, from where the same seed gives the same run. */
  reset(client?: Client): void {
    const runtime = this.#current();
    this.checkMayStart(client);
    this.#control.takeForProgram(client);
    runtime.rewind();
    this.#settleStart(runtime);
  }

  /** Without a client, it is never refused. */
  stop(client?: Client): void {
    if (client) this.#control.checkReservation(client);
    this.#obey({ type: 'stop', source: HOST_ID, target: this.#nodeId }, client);
  }

  /** Refuses if `reset` or `run` would. */
  checkMayStart(client?: Client): void {
    if (this.state === 'none')
      throw new Refusal(
        `${quote(this.robot.name)} has no program. Load one with "robobridge load".`,
        'conflict',
      );
    this.#control.checkForProgram(client);
  }

  read(name: string): number[] {
    return wordsOf(this.#freshMemory(), spanOf(this.#current(), name));
  }

  /** The firmware's, and then those of a program that came by `load`. */
  variables(): Map<string, number[]> {
    const memory = this.#freshMemory();
    return new Map(Array.from(allSpans(this.#current()), ([name, span]) => [name, wordsOf(memory, span)]));
  }

  /** Without `pressed`, a short press. Like a finger on the robot, this and the next three need no lock. */
  press(button: Button, pressed?: boolean): void {
    const runtime = this.#online();
    runtime.inputs.press(button, pressed);
    this.#settle(runtime);
  }

  tap(): void {
    this.#online().node.tap();
  }

  clap(): void {
    this.#online().node.hearNoise(CLAP_INTENSITY);
  }

  remoteControl(address: number, command: number): void {
    this.#online().node.hearRemoteControl(address, command);
  }

  /** Takes any Aseba message. A robot that is offline answers no query. */
  receive(message: Message, client: Client): void {
    if ('target' in message && message.target !== this.#nodeId) return;
    this.hearFrom(client);
    if (this.isOnline || !isQuery(message)) this.#take(message, client);
  }

  /** Puts the client's command timeout off, and keeps the sensors' variables fresh until it is forgotten. */
  hearFrom(client: Client): void {
    this.#clients.add(client);
    this.#control.noteAlive(client);
    if (!this.needsSteps) this.#freshMemory();
    this.#settle(this.#current());
  }

  /** A program runs on without its loader, but wheels that a client drove by hand stop. */
  forget(client: Client): void {
    this.#clients.delete(client);
    this.#control.releaseByHand(client);
    if (this.#runtime) this.#settle(this.#runtime);
  }

  /** A `prox.comm` value, with how strongly each proximity sensor saw it. */
  hear(value: number, intensities: readonly number[]): void {
    const runtime = this.#runtime;
    if (runtime?.state !== 'running') return;
    runtime.node.hear(value, intensities);
    this.#settle(runtime);
  }

  step(): void {
    const runtime = this.#current();
    runtime.step(this.#host.bridge.arena.steps);
    this.#settle(runtime);
  }

  /** The run has started afresh. That has ended a real robot's program, which never restarts by itself. */
  restart(): void {
    if (!this.#runtime || this.robot.physical) return;
    const { inputs, state, ending } = this.#current();
    const client = this.robot.reservation.lock?.client;
    const triesAgain =
      state === 'stopped' &&
      ending?.kind === 'failed' &&
      !this.robot.controller &&
      !this.#host.bridge.stopped;
    inputs.follow(undefined);
    if (state === 'paused' || state === 'running' || triesAgain) this.reset(client);
    if (state === 'running' || triesAgain) this.run(client);
  }

  close(reason: string): void {
    this.#control.releaseByHand();
    this.#end(reason);
    this.#runtime?.inputs.follow(undefined);
  }

  #command(type: 'run' | 'pause' | 'step', client: Client | undefined): void {
    this.#take({ type, source: HOST_ID, target: this.#nodeId }, client);
    if (type === 'run') this.#settleStart(this.#current());
  }

  #take(message: Message, client: Client | undefined): void {
    const runtime = this.#online();
    checkMessage(message, runtime.node.description);
    if (!isQuery(message)) this.#control.checkReservation(client);
    if (runtime.isStartedBy(message)) this.#control.takeForProgram(client);
    this.#control.noteAlive(client);
    this.#obey(message, client);
  }

  #obey(message: Message, client: Client | undefined): void {
    const runtime = this.#current();
    if (STOPPERS.includes(message.type)) this.#control.releaseByHand();
    if (message.type === 'pause') this.#control.endDrivingInPause();
    const wheels = runtime.wheelsSetBy(message);
    // Refused first, or a paused program would keep the targets and start with them.
    if (wheels.length > 0) this.robot.checkMayStart();
    runtime.receive(message);
    if (wheels.length > 0 && client) {
      if (runtime.isActive) this.#control.driveInPause(runtime.targets, wheels, client);
      else this.#control.driveByHand(runtime.targets, client);
    }
    this.#settle(runtime);
  }

  #end(reason: string): void {
    const runtime = this.#runtime;
    runtime?.end(reason);
    if (runtime) this.#settle(runtime);
  }

  /** Brings the wheels, the LEDs and the listeners up to date with the VM. */
  #settle(runtime: Runtime): void {
    if (runtime.isActive)
      this.#control.driveForProgram(runtime.node.running ? runtime.targets : this.#control.speedsInPause);
    runtime.showLeds();
    const needsSteps = runtime.isActive || this.#clients.size > 0 || runtime.inputs.arePending;
    if (needsSteps !== this.needsSteps) {
      this.needsSteps = needsSteps;
      this.#host.noteNeeds();
    }
    if (runtime.state !== this.#announcedState) this.emit('state', (this.#announcedState = runtime.state));
  }

  /** A hazard, such as a silent tracker, shows only once the robot is given a command. */
  #settleStart(runtime: Runtime): void {
    this.#settle(runtime);
    if (runtime.ending?.kind === 'ended')
      throw new Refusal(
        `The program of ${quote(this.robot.name)} was ended at once: ${runtime.ending.reason}.`,
        'conflict',
      );
  }

  #freshMemory(): Int16Array {
    const runtime = this.#current();
    if (!this.needsSteps) runtime.node.readSensors();
    runtime.showCommand();
    return runtime.node.memory;
  }

  #online(): Runtime {
    if (this.isOnline) return this.#current();
    throw new Refusal(`${quote(this.robot.name)} is offline. Check its cable and its battery.`, 'conflict');
  }

  /** The runtime for what the robot is now. A device may have come, gone or reconnected since the last call. */
  #current(): Runtime {
    const { physical } = this.robot;
    const runtime =
      this.#runtime?.isPhysical === (physical !== undefined) ? this.#runtime : this.#newRuntime();
    const driver = physical?.device.driver;
    if (driver === this.#driver) return runtime;
    this.#driver = driver;
    runtime.inputs.follow(driver?.onBoard);
    if (physical && !driver) this.emit('message', { type: 'disconnected', source: this.#nodeId });
    return runtime;
  }

  #newRuntime(): Runtime {
    const { robot } = this;
    const host = this.#host;
    const earlier = this.#runtime;
    const runtime = new Runtime(robot, {
      nodeId: this.#nodeId,
      seed: () => new Random(host.bridge.seed, 'math.rand', robot.name).uniform(0, 2 ** 16),
      findCard: () => host.cardOf(robot.name),
    });
    runtime.on('transmit', (value) => host.transmit(robot, value));
    runtime.on('message', (message) => this.emit('message', message));
    runtime.on('ended', (ending) => {
      this.#control.releaseProgram();
      const { log } = host.bridge.options;
      log[ending.kind === 'failed' ? 'warn' : 'info'](
        `The Aseba program of ${robot.name} has ended: ${ending.reason}.`,
      );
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
