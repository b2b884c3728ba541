import type { CompiledProgram } from '../../aseba/compiler/compile.js';
import type { Message as AsebaMessage } from '../../aseba/messages.js';
import { traitsOf } from '../../bridge/control.js';
import { explainHalt, type HaltReason } from '../../bridge/reasons.js';
import type { BridgeSettings } from '../../bridge/settings.js';
import type { AsebaTarget } from '../../programs/aseba/target.js';
import type { Connection } from './connection.js';
import { Debugger } from './debugger.js';
import { Group } from './group.js';
import { stableId } from './ids.js';
import { Watchers } from './watchers.js';
import { Fault, NodeStatus } from './wire/messages.js';

/** One Thymio as the device manager's clients see it: who has locked it, and who watches. */
export class TdmNode {
  readonly name: string;
  readonly id: string;
  readonly group: Group;
  readonly debug: Debugger;
  readonly watchers: Watchers;
  #lock: { readonly holder: Connection; readonly unlock: () => void } | undefined;
  /** Who unlocked the robot and left its program or its wheels running. */
  #leaver: { readonly client: Connection; readonly program: CompiledProgram | undefined } | undefined;
  /** The client that drives by hand, if it was alive and watching at its last probe. */
  #liveDriver: Connection | undefined;
  #haltSeen: HaltReason | undefined;
  readonly #hear = (message: AsebaMessage): void => this.watchers.hear(message, this.holder);

  /** `onChange` comes when a lock was taken away. */
  constructor(
    readonly target: AsebaTarget,
    private readonly onChange: () => void,
  ) {
    this.name = target.robot.name;
    this.id = stableId('node', this.name);
    this.group = new Group(this.name, this.id);
    this.debug = new Debugger(target);
    this.watchers = new Watchers(this.id, target, this.group, this.debug);
    target.on('message', this.#hear);
  }

  /** Its ids follow from its name, so a robot that is renamed needs another node. */
  get isOutdated(): boolean {
    return this.name !== this.target.robot.name;
  }

  get isPhysical(): boolean {
    return this.target.robot.physical !== undefined;
  }

  get holder(): Connection | undefined {
    return this.#lock?.holder;
  }

  /** Whose silence must stop this robot. */
  get responsible(): Connection | undefined {
    const runsOn = this.target.isActive && this.#leaver?.program === this.target.program;
    if (!runsOn && !this.#isDrivenByLeaver) this.#leaver = undefined;
    return this.holder ?? this.#leaver?.client;
  }

  /** It changes whenever some client's status does. */
  get revision(): string {
    const { lock, group } = this.target.robot.reservation;
    return [lock?.client.label, group?.name, group?.address, this.#isDrivenByOthers].join('\n');
  }

  statusFor(connection: Connection): number {
    if (this.holder === connection) return NodeStatus.lockedByYou;
    const isOpen = !this.#isDrivenByOthers && !this.target.robot.reservation.objectionTo(connection);
    return isOpen ? NodeStatus.available : NodeStatus.busy;
  }

  /** A program that runs goes on, so that it can be watched or stopped. Another tool's wheels stop. */
  lock(holder: Connection): void {
    if (this.holder === holder) return;
    const onLost = (reason: string): void => {
      this.#lock = undefined;
      this.target.forget(holder);
      this.explain(holder, `${this.name} is no longer yours: ${reason}.`);
      this.onChange();
    };
    const keepsController = this.target.isActive || this.#isDrivenByLeaver;
    this.#lock = { holder, unlock: this.target.robot.lock({ client: holder, onLost }, keepsController) };
    if (this.#leaver && this.#leaver.client !== holder) this.target.forget(this.#leaver.client);
    this.#leaver = undefined;
  }

  /** A program runs on, and so do wheels that were set by hand, as tdmclient expects. */
  unlock(): void {
    const lock = this.#lock;
    if (!lock) return;
    this.#lock = undefined;
    this.#leaver = { client: lock.holder, program: this.target.program };
    lock.unlock();
  }

  /** Stops a real robot, and says whether that changed anything. A virtual one endangers nothing. */
  stopIfPhysical(connection: Connection): boolean {
    const { target } = this;
    if (!this.isPhysical || !target.robot.controller) return false;
    target.forget(connection);
    if (target.isActive) target.stop();
    return true;
  }

  /** Only a client that unlocks and then hangs up in good order may leave a real robot to its program. */
  leave(connection: Connection, hasVanished: boolean): void {
    if (this.holder === connection || (hasVanished && this.responsible === connection))
      this.stopIfPhysical(connection);
    if (this.holder === connection) this.unlock();
    if (this.#leaver?.client === connection) this.#leaver = undefined;
    this.watchers.remove(connection);
    this.target.forget(connection);
  }

  noteProbe(connection: Connection, hasAnswered: boolean): void {
    const isLive =
      hasAnswered &&
      this.isPhysical &&
      this.target.driverByHand === connection &&
      this.watchers.watchesSensors(connection) &&
      connection.transport.keepsReading();
    this.#liveDriver = isLive ? connection : undefined;
  }

  /** Tells the watchers what is new, and the holder why the robot was stopped for safety. */
  poll(settings: BridgeSettings): void {
    const { haltReason } = this.target.robot;
    const cause = haltReason && haltReason !== this.#haltSeen && explainHalt(haltReason, settings);
    this.#haltSeen = haltReason;
    if (cause && this.holder) this.explain(this.holder, `${this.name} was stopped: ${cause}.`);
    this.watchers.poll();
    // A tool that waits for a sensor sends nothing meanwhile, and must not meet the command timeout.
    const driver = this.#liveDriver;
    if (driver && driver === this.target.driverByHand) this.target.hearFrom(driver);
  }

  /** An error's code says little, so its reason goes with the state, which is where the tools show text. */
  explain(connection: Connection, text: string): void {
    connection.send({ ...this.watchers.stateMessage(), fault: Fault.other, text });
  }

  /** Clients are about to be told that the robot is gone. */
  withdraw(): void {
    if (this.holder) this.leave(this.holder, false);
    this.watchers.clear();
  }

  close(): void {
    this.withdraw();
    this.target.off('message', this.#hear);
  }

  get #isDrivenByOthers(): boolean {
    const { controller } = this.target.robot;
    return (
      controller !== undefined &&
      !traitsOf(controller).yields &&
      !this.target.isActive &&
      !this.#isDrivenByLeaver
    );
  }

  get #isDrivenByLeaver(): boolean {
    return this.#leaver !== undefined && this.target.driverByHand === this.#leaver.client;
  }
}
