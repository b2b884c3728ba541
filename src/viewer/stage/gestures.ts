import { distanceBetween, type Point } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import type { Grip, Tool } from './tool.js';
import type { Viewport } from './viewport.js';

/** In pixels: how far a click or a tap may slip before it is a drag. */
const SLIP = { mouse: 10, touch: 16 };

/** What a mouse, a pen or fingers do on the arena. They pan and zoom, and the rest is the tool's. */
export class Gestures {
  readonly #pointers = new Map<number, Point>();
  #grip: Grip | undefined;
  #moved = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly viewport: Viewport,
    readonly tool: () => Tool,
  ) {
    canvas.addEventListener('pointerdown', (event) => this.#press(event));
    canvas.addEventListener('pointermove', (event) => this.#move(event));
    canvas.addEventListener('pointerup', (event) => this.#lift(event));
    canvas.addEventListener('pointercancel', () => this.cancel());
    const zoom = (event: WheelEvent): void => {
      event.preventDefault();
      // A touchpad's pinch comes as small turns of the wheel with Control held.
      viewport.zoom(Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 5 : 1), -150, 150) / 500), spotOf(event));
    };
    canvas.addEventListener('wheel', zoom, { passive: false });
  }

  /** Ends a drag as if it had never begun. Says whether there was one. */
  cancel(): boolean {
    const wasPressed = this.#pointers.size > 0;
    this.#pointers.clear();
    this.#letGo();
    return wasPressed;
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, spotOf(event));
    this.#letGo();
    this.#moved = this.#pointers.size > 1;
    if (!this.#moved) this.#grip = this.tool().gripAt(this.viewport.toWorld(spotOf(event)));
  }

  #move(event: PointerEvent): void {
    const spot = spotOf(event);
    const point = this.viewport.toWorld(spot);
    const last = this.#pointers.get(event.pointerId);
    if (!last) {
      this.canvas.style.cursor = this.tool().cursorAt(point);
      return;
    }
    if (!this.#moved && distanceBetween(last, spot) < SLIP[event.pointerType === 'mouse' ? 'mouse' : 'touch'])
      return;
    this.#moved = true;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    this.#pointers.set(event.pointerId, spot);

    if (other) {
      this.viewport.zoom(distanceBetween(spot, other) / Math.max(1, distanceBetween(last, other)), other);
    } else if (this.#grip) {
      // Or the view would carry the pointer's place in the world along with what it drags.
      this.viewport.isFollowing = false;
      this.#grip.move(point, event);
    } else {
      this.viewport.pan(spot.x - last.x, spot.y - last.y);
    }
  }

  #lift(event: PointerEvent): void {
    const pressedAt = this.#pointers.get(event.pointerId);
    if (!pressedAt) return;
    this.#pointers.delete(event.pointerId);
    const grip = this.#grip;
    this.#grip = undefined;
    if (this.#moved) grip?.drop();
    else if (grip) grip.click();
    else this.tool().click(this.viewport.toWorld(pressedAt));
  }

  #letGo(): void {
    if (this.#moved) this.#grip?.cancel();
    this.#grip = undefined;
  }
}

function spotOf({ offsetX, offsetY }: MouseEvent): Point {
  return { x: offsetX, y: offsetY };
}
