import { clamp } from '../support/numbers.js';
import type { Connection } from './api/connection.js';
import { currentToken } from './api/token.js';
import { mayUse } from './class/identity.js';
import { ARROWS, isEditing } from './keys.js';
import { dismissFailure, showMessage } from './messages.js';
import { group, Preference } from './preferences.js';
import type { RobotPiece } from './scene/pieces.js';
import type { Scene } from './scene/scene.js';
import { t } from './texts/viewer.js';

const HOLD_MILLISECONDS = 100;
/** Shares of the robot's top speed. */
const USUAL = 0.6;
export const SPEED_SHARES = [0.15, 0.3, USUAL, 1];
/** Of the driving speed, for each wheel. */
const TURNING = 0.5;

/** Drives the selected robot while an arrow is held, on the keyboard or on the pad. */
export class Driving {
  /** The arrows that are down, by their keys' names. */
  held: readonly string[] = [];
  readonly #share = new Preference('driving-speed');
  #robot: RobotPiece | undefined;
  #heartbeat: number | undefined;

  constructor(
    readonly scene: Scene,
    readonly connection: Connection,
  ) {
    addEventListener('keydown', (event) => {
      // No key is reported as released while Command is down on a Mac.
      if (event.metaKey) return this.halt();
      const isPlain = !(event.altKey || event.ctrlKey || event.shiftKey || event.defaultPrevented);
      if (
        !(
          event.key in ARROWS &&
          isPlain &&
          scene.selectedRobot &&
          scene.isLive &&
          mayUse(scene.selectedRobot)
        ) ||
        isEditing(event)
      )
        return;
      event.preventDefault();
      // Only a fresh press drives, so a key that stays down cannot undo a stop.
      if (!event.repeat) this.start([...this.held, event.key]);
    });
    addEventListener('keyup', ({ key }) => {
      if (!this.held.includes(key)) return;
      const rest = this.held.filter((arrow) => arrow !== key);
      if (rest.length > 0) this.steer(rest);
      else this.halt();
    });
    for (const name of ['blur', 'visibilitychange', 'pagehide']) addEventListener(name, () => this.halt());
    addEventListener('contextmenu', ({ defaultPrevented }) => defaultPrevented || this.halt());
  }

  /** Of the robot's top speed. */
  get share(): number {
    return SPEED_SHARES.find((share) => String(share) === this.#share.value) ?? USUAL;
  }

  set share(share: number) {
    this.#share.value = String(share);
    this.steer(this.held);
  }

  /** Called with each frame. */
  update(isNewWorld: boolean): void {
    const robot = this.#robot;
    const wasHalted = isNewWorld && robot?.state.command.every((speed) => speed === 0);
    if (robot !== this.scene.selectedRobot || this.scene.frame.state.stopped || wasHalted) this.halt();
  }

  /** For a fresh press. */
  start(arrows: readonly string[]): void {
    if (this.scene.frame.state.stopped) {
      return showMessage(t('resumeFirst'), {
        isOver: ({ state }) => !state.stopped,
      });
    }
    if (this.#robot !== this.scene.selectedRobot) this.halt();
    this.#robot = this.scene.selectedRobot;
    if (!this.#robot) return;
    dismissFailure();
    this.#heartbeat ??= window.setInterval(() => this.connection.send({ type: 'hold' }), HOLD_MILLISECONDS);
    this.steer(arrows);
  }

  /** Does nothing after a halt. */
  steer(arrows: readonly string[]): void {
    if (!this.#robot) return;
    this.held = arrows;
    const { name, model } = this.#robot;
    const axis = (plus: string, minus: string): number =>
      this.share * model.topSpeed * (Number(arrows.includes(plus)) - Number(arrows.includes(minus)));
    const forward = axis('ArrowUp', 'ArrowDown');
    const turning = TURNING * axis('ArrowLeft', 'ArrowRight');
    const wheel = (speed: number): number => clamp(speed, -model.topSpeed, model.topSpeed);
    const speed = [wheel(forward - turning), wheel(forward + turning)] as const;
    if (
      !this.connection.send({ type: 'drive', robot: name, speed, token: currentToken(), group: group.value })
    )
      this.halt();
  }

  halt(): void {
    if (!this.#robot) return;
    clearInterval(this.#heartbeat);
    this.#robot = this.#heartbeat = undefined;
    this.held = [];
    this.connection.send({ type: 'halt' });
  }
}
