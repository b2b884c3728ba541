import { showMessage, token } from './commands.js';
import type { Connection } from './connection.js';
import { ARROWS, byId, isEditing } from './dom.js';
import type { RobotPiece } from './pieces.js';
import type { Scene } from './scene.js';

const HOLD_MILLISECONDS = 100;
/** Shares of the robot's top speed. */
const FORWARD = 0.6;
const TURNING = 0.3;

/** Drives the selected robot while an arrow is held, on the keyboard or on the page. */
export class Driving {
  readonly #held = new Set<string>();
  readonly #buttons = byId('pad').querySelectorAll('button');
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
      if (!(event.key in ARROWS && isPlain && scene.selectedRobot && scene.isLive) || isEditing(event))
        return;
      event.preventDefault();
      // Only a fresh press drives, so a key that stays down cannot undo a stop.
      if (!event.repeat) this.#press(event.key);
    });
    addEventListener('keyup', ({ key }) => this.#release(key));
    for (const name of ['blur', 'visibilitychange', 'pagehide']) addEventListener(name, () => this.halt());
    addEventListener('contextmenu', ({ defaultPrevented }) => defaultPrevented || this.halt());

    for (const button of this.#buttons) {
      const key = button.dataset.key ?? '';
      button.addEventListener('pointerdown', () => this.#press(key));
      // A long touch would open a menu.
      button.addEventListener('contextmenu', (event) => event.preventDefault());
      for (const name of ['pointerup', 'pointerleave'])
        button.addEventListener(name, () => this.#release(key));
    }
  }

  /** Called with each frame. */
  update(): void {
    if (this.#robot !== this.scene.selectedRobot || this.scene.frame.state.stopped) this.halt();
  }

  halt(): void {
    if (!this.#robot) return;
    clearInterval(this.#heartbeat);
    this.#robot = this.#heartbeat = undefined;
    this.#held.clear();
    this.#showHeld();
    this.connection.send({ type: 'halt' });
  }

  #press(key: string): void {
    if (this.scene.frame.state.stopped) return showMessage('The arena is stopped. Press Resume first.');
    this.update();
    this.#robot = this.scene.selectedRobot;
    this.#held.add(key);
    this.#heartbeat ??= window.setInterval(() => this.connection.send({ type: 'hold' }), HOLD_MILLISECONDS);
    this.#drive();
  }

  #release(key: string): void {
    if (!this.#held.delete(key)) return;
    if (this.#held.size > 0) this.#drive();
    else this.halt();
  }

  #drive(): void {
    if (!this.#robot) return;
    const { name, model } = this.#robot;
    const axis = (plus: string, minus: string): number =>
      model.topSpeed * (Number(this.#held.has(plus)) - Number(this.#held.has(minus)));
    const forward = FORWARD * axis('ArrowUp', 'ArrowDown');
    const turning = TURNING * axis('ArrowLeft', 'ArrowRight');
    const speed = [forward - turning, forward + turning] as const;
    this.#showHeld();
    if (!this.connection.send({ type: 'drive', robot: name, speed, token: token() })) this.halt();
  }

  #showHeld(): void {
    for (const button of this.#buttons)
      button.classList.toggle('down', this.#held.has(button.dataset.key ?? ''));
  }
}
