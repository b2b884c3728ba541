import type { Description } from '../description.js';
import type { Leds } from '../leds.js';
import type { Command, Message, MessageOf } from '../messages.js';
import { INIT_EVENT } from '../opcodes.js';
import { payloadsBySensor } from '../prox-comm.js';
import { nodeError } from '../vm/fault.js';
import { MAX_EVENT_WORDS, type Machine } from '../vm/processor.js';
import { Vm } from '../vm/vm.js';
import { Board } from './board.js';
import { NEWEST_FIRMWARE, thymioMachine } from './firmware.js';
import { Peripherals, type ThymioHardware } from './peripherals.js';
import { isKnownTo, Queries } from './queries.js';
import { Scheduler } from './scheduler.js';

const PRODUCT_ID = 8;
const FIRST_FIRMWARE_THAT_CLEARS_ON_RESET = 10;

export interface NodeOptions {
  readonly nodeId?: number;
  readonly firmware?: number;
  /** The version to announce and speak, if not the firmware's. Aseba 1.6 refuses any above 5. */
  readonly protocol?: number;
  /** VM steps in 10 ms. A handler that needs more goes on in the next step. */
  readonly budget?: number;
  /** Of `math.rand`. */
  readonly seed?: number;
}

/** A Thymio II's firmware, given its hardware. It has no clock: its caller steps it every 10 ms. */
export class ThymioNode {
  readonly id: number;
  readonly #firmware: number;
  readonly #machine: Machine<Peripherals>;
  readonly #peripherals: Peripherals;
  readonly #vm: Vm<Peripherals>;
  readonly #scheduler: Scheduler;
  readonly #board: Board;
  readonly #queries: Queries;
  /** Messages wait here until the VM is at rest, so a host may answer them from inside `send`. */
  readonly #outbox: Message[] = [];

  constructor(
    hardware: ThymioHardware,
    { nodeId = 1, firmware = NEWEST_FIRMWARE, protocol, budget = 2000, seed = 0 }: NodeOptions = {},
  ) {
    this.id = nodeId;
    this.#firmware = firmware;
    this.#machine = thymioMachine(firmware, protocol);
    this.#peripherals = new Peripherals(hardware, seed & 0xffff);
    this.#vm = new Vm(
      this.#machine,
      this.#peripherals,
      (body) => this.#outbox.push({ ...body, source: nodeId }),
      () => firmware >= FIRST_FIRMWARE_THAT_CLEARS_ON_RESET && this.#clear(),
    );
    this.#scheduler = new Scheduler(this.#vm, this.#machine.events, budget, () => (source[0] = nodeId));
    this.#board = new Board(this.#machine, this.#vm.variables, this.#peripherals, this.#scheduler);
    this.#queries = new Queries(this.#machine, nodeId);
    const source = this.#board.view('event.source');
    this.#clear();
  }

  get description(): Description {
    return this.#machine;
  }

  get leds(): Pick<Leds, 'intensities' | 'topColor'> {
    return this.#peripherals.leds;
  }

  /** False after a reset, pause, stop, breakpoint or error. As on the robot, that alone stops no wheel. */
  get running(): boolean {
    return !this.#vm.stepMode;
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
    this.#clear();
    this.readSensors();
    vm.startEvent(INIT_EVENT);
    this.#settle();
  }

  step(): void {
    this.#scheduler.newPeriod();
    this.#board.step();
    this.#settle();
  }

  /** Acts and answers at once. Replies, and commands for other nodes, are ignored. */
  receive(message: Message): void {
    if (message.type === 'userEvent') this.#takeEvent(message);
    else if (this.#isCommandForMe(message)) this.#obey(message);
    this.#settle();
  }

  /** Reads the sensors out of turn. A reset zeroes their variables for up to 0.1 s otherwise. */
  readSensors(): void {
    this.#board.readSensors();
  }

  /** Something has hit the robot. */
  tap(): void {
    this.#scheduler.raise('tap');
  }

  /** Another robot's `prox.comm` value, and how strongly each of the seven sensors saw it. */
  hear(value: number, intensities: readonly number[]): void {
    if (!this.#peripherals.proxCommEnabled) return;
    this.variable('prox.comm.rx').fill(value);
    this.variable('prox.comm.rx._intensities').set(intensities);
    this.variable('prox.comm.rx._payloads').set(payloadsBySensor(value, intensities));
    this.#scheduler.raise('prox.comm');
    this.#settle();
  }

  #isCommandForMe(message: Message): message is MessageOf<Command['type']> {
    if ('target' in message) return message.target === this.id && isKnownTo(this.#machine, message);
    return (
      (message.type === 'listNodes' || message.type === 'getDescription') && isKnownTo(this.#machine, message)
    );
  }

  #takeEvent({ id, source, args }: MessageOf<'userEvent'>): void {
    if (this.#vm.stepMode && this.#vm.active) return;
    this.variable('event.source').fill(source);
    this.variable('event.args').set(args.slice(0, MAX_EVENT_WORDS));
    this.#vm.startEvent(id);
  }

  #obey(command: Command): void {
    const vm = this.#vm;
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
    this.#scheduler.forgetPending();
    this.variable('_id').fill(this.id);
    this.variable('_fwversion')[0] = this.#firmware;
    this.variable('_productId').fill(PRODUCT_ID);
  }

  #settle(): void {
    const peripherals = this.#peripherals;
    this.#scheduler.run();
    if (peripherals.restartRequested) {
      peripherals.restartRequested = false;
      this.boot();
      peripherals.hardware.restarted?.();
    }
    this.#board.applyOutputs();
    for (let message; (message = this.#outbox.shift());) peripherals.hardware.send(message);
  }
}
