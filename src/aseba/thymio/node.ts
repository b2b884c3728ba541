import type { Description, Variable } from '../description.js';
import type { Leds } from '../leds.js';
import { type Command, HOST_ID, type Message, type MessageOf } from '../messages.js';
import { INIT_EVENT } from '../opcodes.js';
import { payloadsBySensor } from '../prox-comm.js';
import { nodeError } from '../vm/fault.js';
import { MAX_EVENT_WORDS, type Machine } from '../vm/processor.js';
import { Vm } from '../vm/vm.js';
import { Board } from './board.js';
import { type Button, NEWEST_FIRMWARE, thymioMachine } from './firmware.js';
import { MainLoop } from './main-loop.js';
import { NOMINAL_PACE, type Pace } from './pace.js';
import { Peripherals, type ThymioHardware } from './peripherals.js';
import { isKnownTo, Queries } from './queries.js';

const PRODUCT_ID = 8;
const FIRST_FIRMWARE_THAT_CLEARS_ON_RESET = 10;
const MOST_DEFERRED_EVENTS = 32;

export interface NodeOptions {
  readonly nodeId?: number;
  readonly firmware?: number;
  /** The version to announce and speak, if not the firmware's. Aseba 1.6 refuses any above 5. */
  readonly protocol?: number;
  readonly pace?: Pace;
  /** Of `math.rand`. */
  readonly seed?: number;
  /** These follow the firmware's own. The memory grows by their size, so that programs lose none. */
  readonly extraVariables?: readonly Variable[];
}

/** A Thymio II's firmware, given its hardware. It has no clock: its caller moves time on. */
export class ThymioNode {
  #id: number;
  readonly #firmware: number;
  readonly #machine: Machine<Peripherals>;
  readonly #peripherals: Peripherals;
  readonly #vm: Vm<Peripherals>;
  readonly #loop: MainLoop;
  readonly #board: Board;
  readonly #queries: Queries;
  /** Messages wait here until the VM is at rest, so a host may answer them from inside `send`. */
  readonly #outbox: Message[] = [];
  /** User events that came during a slow native. On the robot they would have waited in its link. */
  readonly #deferred: MessageOf<'userEvent'>[] = [];

  constructor(hardware: ThymioHardware, options: NodeOptions = {}) {
    const { nodeId = 1, firmware = NEWEST_FIRMWARE, pace = NOMINAL_PACE, seed = 0 } = options;
    this.#id = nodeId;
    this.#firmware = firmware;
    this.#machine = withVariables(thymioMachine(firmware, options.protocol), options.extraVariables ?? []);
    this.#peripherals = new Peripherals(hardware, seed & 0xffff);
    this.#vm = new Vm(
      this.#machine,
      this.#peripherals,
      (body) => this.#outbox.push({ ...body, source: this.#id }),
      () => (firmware >= FIRST_FIRMWARE_THAT_CLEARS_ON_RESET ? this.#clear() : this.#loop.noteNewProgram()),
    );
    this.#loop = new MainLoop(this.#vm, this.#machine.events, pace, {
      take: (message) => this.#take(message),
      applyOutputs: () => this.#board.applyOutputs(),
      startDeferredEvent: () => this.#startDeferredEvent(),
      beforeLocalEvent: () => (source[0] = this.#id),
    });
    this.#board = new Board(this.#machine, this.#vm.variables, this.#peripherals, this.#loop, pace);
    this.#queries = new Queries(this.#machine, nodeId);
    const source = this.#board.view('event.source');
    this.#clear();
  }

  get id(): number {
    return this.#id;
  }

  set id(id: number) {
    this.#id = id;
    this.variable('_id').fill(id);
  }

  /** All variables, live. */
  get memory(): Int16Array {
    return this.#vm.variables;
  }

  /** Whether the program waits for the result of a native. */
  get isWaiting(): boolean {
    return this.#peripherals.isWaiting;
  }

  /** In microseconds. */
  get untilMotorEvent(): number {
    return this.#board.untilMotorEvent;
  }

  get description(): Description {
    return this.#machine;
  }

  get leds(): Leds {
    return this.#peripherals.leds;
  }

  /** False after a reset, pause, stop, breakpoint or error. As on the robot, that alone stops no wheel. */
  get running(): boolean {
    return !this.#vm.stepMode;
  }

  /** Where the handler stands that has begun and not ended, if there is one. */
  get handlerAddress(): number | undefined {
    return this.#vm.active ? this.#vm.pc : undefined;
  }

  /** A program that has not begun has yet to reach the breakpoint on its first instruction. */
  get hasReachedBreakpoint(): boolean {
    return this.#board.programHasBegun && this.#vm.isPausedAtBreakpoint;
  }

  /** A firmware variable's words, live. */
  variable(name: string): Int16Array {
    const words = this.#board.view(name);
    if (words.length === 0)
      throw new RangeError(`Thymio firmware ${this.#firmware} has no variable ${name}.`);
    return words;
  }

  /** Switches off and on, and runs this program unannounced, as the robot does with the one in its flash. */
  boot(program: readonly number[] = []): void {
    const vm = this.#vm;
    const announced = this.#outbox.length;
    for (const type of ['clearAllBreakpoints', 'stop', 'run'] as const) vm.obey({ type, target: this.id });
    this.#outbox.length = announced;
    vm.bytecode.fill(0).set(program);
    this.leds.called.clear();
    this.#clear();
    this.readSensors();
    vm.startEvent(INIT_EVENT);
    this.#settle();
  }

  /**
   * Resets it so that nothing of the past remains, not even the phase of its events. What is done to the robot
   * before its program starts raises no event, or a press while it is put on its mark would count at the go.
   */
  rewind(seed: number): void {
    this.#board.programHasBegun = false;
    this.#peripherals.randomState = seed & 0xffff;
    this.#board.restartClock();
    this.#loop.refill();
    this.receive({ type: 'reset', source: HOST_ID, target: this.#id });
  }

  advance(microseconds: number): void {
    this.#loop.allow(microseconds);
    this.#board.advance(microseconds);
    if (this.#loop.hasWork) this.#loop.run();
    this.#finishTurn();
  }

  /** Replies, and commands for other nodes, are ignored. */
  receive(message: Message): void {
    this.#loop.post(message);
    this.#settle();
  }

  /** Forgets the messages that it has not got round to, as the robot does when its port closes. */
  dropMessages(): void {
    this.#loop.emptyInbox();
  }

  /** Reads the sensors out of turn. A reset zeroes their variables for up to 0.1 s otherwise. */
  readSensors(): void {
    this.#board.readSensors();
  }

  /** Something has hit the robot. */
  timesRaised(event: string): number {
    return this.#board.raised.get(event) ?? 0;
  }

  tap(): void {
    this.#board.raise('tap');
  }

  setButton(button: Button, pressed: boolean): void {
    this.#board.setButton(button, pressed);
  }

  /** The intensity goes up to 255. It raises `mic` if it is above the program's `mic.threshold`. */
  hearNoise(intensity: number): void {
    this.#board.hearNoise(intensity);
  }

  hearRemoteControl(address: number, command: number): void {
    this.variable('rc5.address').fill(address);
    this.variable('rc5.command').fill(command);
    this.#board.raise('rc5');
  }

  /** Another robot's `prox.comm` value, and how strongly each of the seven sensors saw it. */
  hear(value: number, intensities: readonly number[]): void {
    if (!this.#peripherals.proxCommEnabled) return;
    this.variable('prox.comm.rx').fill(value);
    this.variable('prox.comm.rx._intensities').set(intensities);
    this.variable('prox.comm.rx._payloads').set(payloadsBySensor(value, intensities));
    this.#board.raise('prox.comm');
    this.#settle();
  }

  #take(message: Message): void {
    if (message.type === 'userEvent') this.#takeEvent(message);
    else if (this.#isCommandForMe(message)) this.#obey(message);
  }

  #isCommandForMe(message: Message): message is MessageOf<Command['type']> {
    if ('target' in message) return message.target === this.id && isKnownTo(this.#machine, message);
    return (
      (message.type === 'listNodes' || message.type === 'getDescription') && isKnownTo(this.#machine, message)
    );
  }

  #takeEvent(event: MessageOf<'userEvent'>): void {
    if (this.#vm.stepMode && this.#vm.active) return;
    if (!this.isWaiting && this.#deferred.length === 0) this.#startUserEvent(event);
    else if (this.#deferred.length < MOST_DEFERRED_EVENTS) this.#deferred.push(event);
  }

  #startDeferredEvent(): boolean {
    for (let event; !this.#vm.active && (event = this.#deferred.shift());) this.#startUserEvent(event);
    return this.#vm.active;
  }

  #startUserEvent({ id, source, args }: MessageOf<'userEvent'>): void {
    this.variable('event.source').fill(source);
    this.variable('event.args').set(args.slice(0, MAX_EVENT_WORDS));
    this.#vm.startEvent(id);
  }

  #obey(command: Command): void {
    const vm = this.#vm;
    if (command.type === 'run' || command.type === 'step') this.#board.programHasBegun = true;
    switch (command.type) {
      case 'writeBytecode':
        return vm.attempt(() => {
          this.#peripherals.writeFlash(Array.from(vm.bytecode));
          // The firmware reports even success as an error, and so halts.
          throw nodeError('Flashing OK');
        });
      case 'setDeviceInfo':
        return vm.attempt(() => {
          this.#peripherals.writeFlash();
          this.#queries.setDeviceInfo(command.kind, command.bytes);
        });
      case 'suspendToRam':
        return vm.attempt(() => {
          throw nodeError('A Thymio cannot be suspended');
        });
      case 'reboot':
        this.#peripherals.restartRequested = true;
        return;
      default: {
        const replies = this.#queries.answer(command, vm.variables);
        if (replies) replies.forEach(vm.send);
        else vm.obey(command);
      }
    }
  }

  #clear(): void {
    this.#vm.variables.fill(0);
    this.#peripherals.reset();
    this.#loop.noteNewProgram();
    this.#deferred.length = 0;
    this.variable('_id').fill(this.id);
    this.variable('_fwversion')[0] = this.#firmware;
    this.variable('_productId').fill(PRODUCT_ID);
    this.#board.view('sd.present').fill(Number(this.#peripherals.media.hasCard));
  }

  #settle(): void {
    this.#loop.run();
    this.#finishTurn();
  }

  #finishTurn(): void {
    const peripherals = this.#peripherals;
    if (peripherals.restartRequested) {
      peripherals.restartRequested = false;
      this.boot();
      peripherals.hardware.restarted?.();
    }
    for (let message; this.#outbox.length > 0 && (message = this.#outbox.shift());)
      peripherals.hardware.send(message);
  }
}

export function withVariables(
  machine: Machine<Peripherals>,
  added: readonly Variable[],
): Machine<Peripherals> {
  if (added.length === 0) return machine;
  const variablesSize = added.reduce((sum, { size }) => sum + size, machine.variablesSize);
  return { ...machine, variablesSize, variables: [...machine.variables, ...added] };
}
