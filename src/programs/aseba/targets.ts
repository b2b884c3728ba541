import { EventEmitter } from 'eventemitter3';
import { intensitiesOf } from '../../arena/sensors/signal.js';
import { SdCard } from '../../aseba/thymio/sd-card.js';
import type { Heard } from '../../bridge/messages.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { Refusal } from '../../support/errors.js';
import { clamp } from '../../support/numbers.js';
import { quote } from '../../support/text.js';
import type { ProgramHost } from '../program.js';
import { AsebaTarget } from './target.js';

/** Gives a virtual robot's SD card, and sees to it that what is written there is kept. */
export type CardStore = (robotName: string) => SdCard;

/** The world's Thymios as Aseba targets, in world order, and the infrared messages between them. */
export class AsebaTargets extends EventEmitter<{ changed: [] }> {
  all: readonly AsebaTarget[] = [];
  /** Without one, cards are in memory, and a restart empties them so that the same seed gives the same run. */
  cardStore: CardStore | undefined;
  readonly #memoryCards = new Map<string, SdCard>();
  #byName = new Map<string, AsebaTarget>();

  constructor(private readonly host: ProgramHost) {
    super();
    this.#followWorld();
    host.bridge.on('world', () => this.#followWorld());
    host.bridge.on('restart', () => this.#restart());
    host.bridge.messages.on('heard', (heard) => this.#hear(heard));
  }

  find({ name }: BridgeRobot): AsebaTarget | undefined {
    return this.#byName.get(name);
  }

  of(robotName: string): AsebaTarget {
    const target = this.find(this.host.bridge.robot(robotName));
    if (target) return target;
    throw new Refusal(`${quote(robotName)} is not a Thymio, and only a Thymio runs Aseba programs.`);
  }

  #cardOf(robotName: string): SdCard {
    if (this.cardStore) return this.cardStore(robotName);
    const card = this.#memoryCards.get(robotName) ?? new SdCard();
    this.#memoryCards.set(robotName, card);
    return card;
  }

  /** A script may send any number, and a program gets the nearest that fits a word. */
  #hear(heard: Heard): void {
    const target = this.#byName.get(heard.receiver.name);
    if (target?.needsSteps)
      target.hear(clamp(Math.round(heard.value), -32768, 32767), intensitiesOf(heard, heard.sender));
  }

  #restart(): void {
    this.#memoryCards.clear();
    for (const target of this.all) target.releaseButtons();
  }

  /** The k-th Thymio is node k + 1, whatever id a real robot has. */
  #followWorld(): void {
    const known = new Map(this.all.map((target) => [target.robot, target]));
    this.all = this.host.bridge.robots
      .filter(({ model }) => model.runsAseba)
      .map((robot, index) => {
        const target = known.get(robot) ?? new AsebaTarget(this.host, robot, () => this.#cardOf(robot.name));
        target.renumber(index + 1);
        return target;
      });
    this.#byName = new Map(this.all.map((target) => [target.robot.name, target]));
    this.emit('changed');
  }
}
