import { EventEmitter } from 'node:events';
import { belongsToGuard, clientDescription, isShadowed } from '../../../aseba/guard/shadows.js';
import { roomForPrograms } from '../../../aseba/guard/weave.js';
import {
  type Command,
  MAX_WORDS_PER_MESSAGE,
  type Message,
  type MessageBody,
} from '../../../aseba/messages.js';
import { payloadOf } from '../../../aseba/prox-comm.js';
import { isKnownTo, Queries } from '../../../aseba/thymio/queries.js';
import { MAX_EVENT_WORDS } from '../../../aseba/vm/processor.js';
import { AT_REST, type Wheels } from '../../../geometry/wheels.js';
import { Refusal } from '../../../support/errors.js';
import { clamp } from '../../../support/numbers.js';
import type {
  ProgramPort,
  ProgramPortEvents,
  ProgramState,
  Range,
  SpeedLimits,
} from '../../devices/program-port.js';
import { fromFirmwareUnits } from '../../devices/units.js';
import { SHORT_MESSAGE_WORDS } from './channel.js';
import type { IdleGuard } from './idle-guard.js';
import type { GuardKeeper } from './keeper.js';
import { TICK_SLACK } from './orders.js';
import type { ProgramRunner } from './program-runner.js';
import { VariableCache } from './variable-cache.js';

/** Seconds between two `prox.comm` messages. */
const COMM_PERIOD = 0.1;
/** Seconds for which a client may be given the same variables. */
const LONGEST_AGE = { cable: 0.05, radio: 1 };

/** The robot's side of the Aseba gateway. Nothing that a client sends reaches the robot unchecked. */
export class Gateway extends EventEmitter<ProgramPortEvents> implements ProgramPort {
  #nodeId = 1;
  readonly #keeper: GuardKeeper;
  readonly #runner: ProgramRunner;
  readonly #idle: IdleGuard;
  readonly #queries: Queries;
  readonly #cache: VariableCache;
  #nextTransmission = 0;

  constructor(keeper: GuardKeeper, runner: ProgramRunner, idle: IdleGuard) {
    super();
    const { channel, memory, timing } = keeper;
    this.#keeper = keeper;
    this.#runner = runner;
    this.#idle = idle;
    runner.shadows.setNodeId(this.#nodeId);
    this.#queries = new Queries(
      clientDescription(memory, roomForPrograms(memory, timing.guard)),
      channel.nodeId,
    );
    this.#cache = new VariableCache(
      channel,
      memory.description.variablesSize,
      LONGEST_AGE[timing.isRadio ? 'radio' : 'cable'],
      (start, values) => this.#showVariables(start, values),
    );
    keeper.readForClients = () => this.#cache.nextRead();
    runner.on('message', (message) => this.#show(message));
    runner.on('ended', (reason) => this.emit('ended', reason));
    runner.on('advanced', () => this.#cache.forget());
  }

  get nodeId(): number {
    return this.#nodeId;
  }

  set nodeId(id: number) {
    this.#nodeId = id;
    this.#runner.shadows.setNodeId(id);
  }

  get state(): ProgramState {
    return this.#runner.state;
  }

  get wanted(): Wheels {
    const { odometer, profile } = this.#keeper;
    return this.state === 'running' && odometer.latest
      ? fromFirmwareUnits(profile, odometer.latest.wanted)
      : AT_REST;
  }

  receive(message: Message): void {
    try {
      if (message.type === 'bootloader') throw new Refusal('robobridge does not pass firmware updates on.');
      if (message.type === 'userEvent') this.#passEvent(message.id, message.args);
      if (message.type === 'listNodes' || message.type === 'getDescription') this.#obey(message);
      if ('target' in message && message.target === this.nodeId) this.#obey(message);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#show({ type: 'nodeError', pc: 0, text: error.message });
      // Clients take an error to mean that the VM has halted.
      if (this.#runner.holdsRobot) this.#runner.shown.show();
    }
  }

  setReadings({ proximity, ground }: Parameters<ProgramPort['setReadings']>[0]): void {
    this.#runner.shadows.setReadings(proximity, ground);
    this.#runner.publishShadows();
  }

  setLimits({ forward, turning }: SpeedLimits): void {
    const { wheelScale, topSpeed } = this.#keeper.profile;
    const toUnits = (speed: number): number => Math.trunc(2 * clamp(speed / wheelScale, -topSpeed, topSpeed));
    const convert = ([lowest, highest]: Range): Range => [toUnits(lowest), toUnits(highest)];
    if (this.#runner.holdsRobot) this.#runner.setLimits([...convert(forward), ...convert(turning)]);
  }

  hear(value: number, intensities: readonly number[]): void {
    if (this.#commToSend === undefined) return;
    this.#runner.shadows.hear(value, intensities);
    this.#runner.publishShadows();
  }

  tap(): void {
    if (this.state !== 'running') return;
    this.#runner.shadows.tap();
    this.#runner.publishShadows();
  }

  end(reason: string): void {
    this.#runner.end(reason);
  }

  tick(): void {
    const now = this.#keeper.channel.clock.now();
    const payload = payloadOf(this.#commToSend ?? -1);
    if (payload === undefined || now + TICK_SLACK < this.#nextTransmission) return;
    this.#nextTransmission = now + COMM_PERIOD;
    this.emit('transmit', payload);
  }

  get #commToSend(): number | undefined {
    return this.state === 'running' ? this.#keeper.odometer.latest?.commToSend : undefined;
  }

  #obey(command: Command): void {
    const runner = this.#runner;
    switch (command.type) {
      case 'writeBytecode':
      case 'setDeviceInfo':
        throw new Refusal('robobridge never writes a robot’s flash. Connect to the robot directly for that.');
      case 'reboot':
      case 'suspendToRam':
        throw new Refusal('robobridge does not restart or suspend a robot. Use its centre button.');
      case 'setBytecode':
        return this.#takeChunk(command.start, command.words);
      case 'reset':
      case 'run':
      case 'pause':
      case 'step':
      case 'stop':
        return runner[command.type]();
      case 'getExecutionState':
        return runner.shown.show();
      case 'setBreakpoint':
        return runner.setBreakpoint(command.pc);
      case 'clearBreakpoint':
        return runner.clearBreakpoint(command.pc);
      case 'clearAllBreakpoints':
        return runner.clearBreakpoint();
      case 'getVariables':
        this.#checkVariables(command.start, command.count);
        return runner.commands.addRead(() => this.#cache.request(command.start, command.count));
      case 'setVariables':
        return this.#writeVariables(command.start, command.values);
      default:
        if (isKnownTo(this.#queries.description, command))
          this.#queries.answer(command, new Int16Array())?.forEach((reply) => this.#show(reply));
    }
  }

  #takeChunk(start: number, words: readonly number[]): void {
    const { source } = this.#runner;
    const room = this.#queries.description.bytecodeSize;
    if (start + words.length > room || start > source.length) {
      this.#runner.discard();
      throw new Refusal(
        `Bytecode must come in order and fit in ${room} words; this is words ${start} to ${start + words.length}.`,
      );
    }
    this.#runner.replaceSource(start === 0 ? words : source.toSpliced(start, words.length, ...words));
  }

  #checkVariables(start: number, count: number): void {
    const size = this.#queries.description.variablesSize;
    if (start + count > size)
      throw new Refusal(`Words ${start} to ${start + count} are not within the robot’s ${size} variables.`);
  }

  #writeVariables(start: number, values: readonly number[]): void {
    const { channel, memory } = this.#keeper;
    this.#checkVariables(start, values.length);
    if (belongsToGuard(memory, start, values.length) || isShadowed(memory, start, values.length))
      throw new Refusal('Only robobridge may write the sensors and its own hidden variables.');
    const [left, right] = [values[memory.at.wantedLeft - start], values[memory.at.wantedRight - start]];
    if (!this.#runner.holdsRobot && (left ?? right) !== undefined) {
      // The other wheel keeps what it does now, so that a speed from before a stop never comes back.
      const now = this.#idle.targets;
      const targets = { left: left ?? now.left, right: right ?? now.right };
      return void this.emit('targets', fromFirmwareUnits(this.#keeper.profile, targets));
    }
    this.#runner.whenLoaded(async () => {
      for (let done = 0; done < values.length; done += SHORT_MESSAGE_WORDS) {
        const write = channel.write(start + done, values.slice(done, done + SHORT_MESSAGE_WORDS));
        await channel.sendUnanswered('when a variable was written', write);
      }
      this.#cache.forget(start, values.length);
    });
  }

  #passEvent(id: number, args: readonly number[]): void {
    if (!this.#runner.holdsRobot) return;
    const { channel } = this.#keeper;
    this.#runner.whenLoaded(() =>
      channel.send({ type: 'userEvent', id: id ^ channel.eventMask, args: args.slice(0, MAX_EVENT_WORDS) }),
    );
  }

  #showVariables(start: number, words: Int16Array): void {
    const { at } = this.#keeper.memory;
    const values = Array.from(words);
    const overlay = (address: number, newer: readonly number[]): void =>
      newer.forEach((value, index) => {
        if (address + index - start in values) values[address + index - start] = value;
      });
    overlay(at.extras, this.#runner.shadows.words);
    if (!this.#runner.holdsRobot) overlay(at.wantedLeft, [this.#idle.targets.left, this.#idle.targets.right]);
    for (let done = 0; done < values.length; done += MAX_WORDS_PER_MESSAGE)
      this.#show({
        type: 'variables',
        start: start + done,
        values: values.slice(done, done + MAX_WORDS_PER_MESSAGE),
      });
  }

  #show(message: MessageBody): void {
    this.emit('message', { ...message, source: this.nodeId });
  }
}
