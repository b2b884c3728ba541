import { type Button, BUTTONS } from '../../aseba/thymio/firmware.js';
import type { ThymioNode } from '../../aseba/thymio/node.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import type { OnBoard } from '../../devices/on-board.js';
import { Refusal } from '../../support/errors.js';

/** In steps. Every press and release lasts through a `buttons` event, and a short press through a `prox` event too. */
const SHORTEST_STATE = 6;
const SHORT_PRESS = 15;
const MOST_WAITING = 64;
/** A contact is a new tap after this many steps without one. */
const STEPS_BETWEEN_TAPS = 30;

interface ButtonState {
  readonly pressed: boolean;
  stepsLeft: number;
}

/** What reaches a program from outside its sensors' turns: buttons, knocks, noises and the remote control. */
export class Inputs {
  readonly #node: ThymioNode;
  readonly #micThreshold: Int16Array;
  /** For each button that is changing, the states that the program has yet to see. */
  readonly #waiting = new Map<Button, ButtonState[]>();
  #onBoard: OnBoard | undefined;
  #stepsSinceContact = Infinity;

  constructor(node: ThymioNode) {
    this.#node = node;
    this.#micThreshold = node.variable('mic.threshold');
  }

  get arePending(): boolean {
    return this.#waiting.size > 0;
  }

  /** Without `pressed`, a short press. */
  press(button: Button, pressed: boolean | undefined): void {
    if (pressed !== false && (this.#waiting.get(button)?.length ?? 0) >= MOST_WAITING)
      throw new Refusal(
        `The ${button} button is pressed faster than a program can notice. Wait a moment.`,
        'too-frequent',
      );
    if (pressed === undefined) this.#queue(button, true, SHORT_PRESS);
    this.#queue(button, pressed ?? false);
  }

  /** Listens to this real robot, or to none, and takes its buttons as they are now. */
  follow(onBoard: OnBoard | undefined): void {
    const node = this.#node;
    this.#onBoard?.removeAllListeners();
    this.#onBoard = onBoard
      ?.on('button', (button, pressed) => this.#queue(button, pressed))
      .on('tap', () => node.tap())
      .on('noise', (intensity) => node.hearNoise(intensity))
      .on('remoteControl', (address, command) => node.hearRemoteControl(address, command));
    this.#waiting.clear();
    this.#stepsSinceContact = Infinity;
    for (const button of BUTTONS) node.setButton(button, onBoard?.heldButtons.includes(button) ?? false);
  }

  step(robot: BridgeRobot, arenaStep: number): void {
    const node = this.#node;
    this.#onBoard?.setMicThreshold(this.#micThreshold[0] ?? 0);
    if (this.arePending && !(node.running && node.isWaiting)) this.#moveButtons();
    this.#stepsSinceContact++;
    if (robot.body.touchedAt < arenaStep - 1) return;
    if (this.#stepsSinceContact > STEPS_BETWEEN_TAPS) node.tap();
    this.#stepsSinceContact = 0;
  }

  #queue(button: Button, pressed: boolean, stepsLeft = SHORTEST_STATE): void {
    const states = this.#waiting.get(button) ?? [];
    if (states.at(-1)?.pressed === pressed) return;
    // Two states that cancel out keep the list short, and its end right.
    if (states.length > 2 * MOST_WAITING) states.pop();
    else this.#waiting.set(button, [...states, { pressed, stepsLeft }]);
  }

  #moveButtons(): void {
    for (const [button, states] of this.#waiting) {
      const [state] = states;
      if (state) this.#node.setButton(button, state.pressed);
      if (state && --state.stepsLeft === 0) states.shift();
      if (states.length === 0) this.#waiting.delete(button);
    }
  }
}
