import { EventEmitter } from 'eventemitter3';
import { intensitiesOf } from '../../arena/sensors/signal.js';
import { SdCard } from '../../aseba/thymio/sd-card.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { Heard } from '../../bridge/messages.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { Refusal } from '../../support/errors.js';
import { clamp } from '../../support/numbers.js';
import { quote } from '../../support/text.js';
import { AsebaTarget, type TargetHost } from './target.js';

/** Gives a virtual robot's SD card, and sees to it that what is written there is kept. */
export type CardStore = (robotName: string) => SdCard;

/** The world's Thymios as Aseba targets, in world order, and the infrared messages between them. */
export class AsebaTargets extends EventEmitter<{ changed: [] }> implements TargetHost {
  all: readonly AsebaTarget[] = [];
  /** Without one, cards are in memory, and a restart empties them so that the same seed gives the same run. */
  cardStore: CardStore | undefined;
  readonly #memoryCards = new Map<string, SdCard>();
  readonly #transmitted: { robot: BridgeRobot; value: number }[] = [];
  #byName = new Map<string, AsebaTarget>();
  #stepped: readonly AsebaTarget[] | undefined;

  constructor(readonly bridge: Bridge) {
    super();
    this.#followWorld();
    bridge.on('world', () => this.#followWorld());
    bridge.on('restart', () => this.#restart());
    bridge.on('step', () => this.#step());
    bridge.messages.on('heard', (heard) => this.#hear(heard));
  }

  of(robotName: string): AsebaTarget {
    const target = this.#byName.get(this.bridge.robot(robotName).name);
    if (target) return target;
    throw new Refusal(`${quote(robotName)} is not a Thymio, and only a Thymio runs Aseba programs.`);
  }

  cardOf(robotName: string): SdCard {
    if (this.cardStore) return this.cardStore(robotName);
    const card = this.#memoryCards.get(robotName) ?? new SdCard();
    this.#memoryCards.set(robotName, card);
    return card;
  }

  transmit(robot: BridgeRobot, value: number): void {
    this.#transmitted.push({ robot, value });
  }

  noteNeeds(): void {
    this.#stepped = undefined;
  }

  #step(): void {
    for (const target of (this.#stepped ??= this.all.filter(({ needsSteps }) => needsSteps))) target.step();
    if (this.#transmitted.length === 0) return;
    // Only now, so that no robot hears a step earlier for its place in the world file.
    for (const { robot, value } of this.#transmitted.splice(0)) this.bridge.messages.send(robot.body, value);
  }

  /** A script may send any number, and a program gets the nearest that fits a word. */
  #hear(heard: Heard): void {
    const target = this.#byName.get(heard.receiver.name);
    if (target?.needsSteps)
      target.hear(clamp(Math.round(heard.value), -32768, 32767), intensitiesOf(heard, heard.sender));
  }

  #restart(): void {
    this.#memoryCards.clear();
    for (const target of this.all) target.restart();
  }

  /** The k-th Thymio is node k + 1, whatever id a real robot has. */
  #followWorld(): void {
    const before = this.all;
    const known = new Map(before.map((target) => [target.robot, target]));
    this.all = this.bridge.robots
      .filter(({ model }) => model.runsAseba)
      .map((robot, index) => {
        const target = known.get(robot) ?? new AsebaTarget(this, robot, index + 1);
        target.nodeId = index + 1;
        return target;
      });
    this.#byName = new Map(this.all.map((target) => [target.robot.name, target]));
    for (const target of before)
      if (this.#byName.get(target.robot.name) !== target) target.close('the world no longer has its robot');
    this.noteNeeds();
    this.emit('changed');
  }
}
