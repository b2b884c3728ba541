import type { Point } from '../geometry/pose.js';
import { clamp } from '../support/numbers.js';
import { showMessage } from './commands.js';
import { ARROWS, byId, onClick } from './dom.js';
import { isConvex, mapQuad, perspective, type Quad } from './perspective.js';
import type { Scene } from './scene.js';

const IDLE_MILLISECONDS = 4000;
/** The share of the screen that the arena takes until it is fitted, which leaves room to grab its corners. */
const FIRST_SIZE = 0.92;

/** The view that shows only the arena, warped so that its corners meet those of the real table. */
export class Projector {
  active = false;
  readonly #handles = [...document.querySelectorAll<HTMLElement>('.corner')];
  /** As shares of the screen's width and height. Arenas of one size share their corners. */
  #fit: { readonly key: string; readonly corners: Quad | undefined } | undefined;
  #idleTimer: number | undefined;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly scene: Scene,
  ) {
    const fillScreen = async (): Promise<void> => {
      try {
        await document.documentElement.requestFullscreen();
      } catch {
        showMessage('The browser keeps this page out of full screen. Try F11.');
      }
    };
    onClick('open-projector', () => (this.show(true), fillScreen()));
    onClick('full-screen', fillScreen);
    onClick('close-projector', () => this.show(false));
    onClick('reset-corners', () => this.#keep(undefined));
    onClick('turn-corners', () => {
      const [first, ...others] = this.#corners();
      this.#keep([...others, first]);
    });
    for (const name of ['pointermove', 'pointerdown', 'keydown']) addEventListener(name, () => this.#wake());
    this.#handles.forEach((handle, index) => this.#makeMovable(handle, index));
    this.show(location.search === '?projector');
  }

  show(active: boolean): void {
    this.active = active;
    document.body.classList.toggle('projecting', active);
    byId('fitting').hidden = !active;
    history.replaceState(null, '', active ? '?projector' : location.pathname);
    this.#wake();
    // No arrow key should drive a robot whose selection cannot be seen.
    if (active) this.scene.selected = undefined;
    else this.canvas.style.cssText = '';
    if (!active && document.fullscreenElement) void document.exitFullscreen();
  }

  /** Called before each drawing. */
  layOut(): void {
    if (!this.active) return;
    const { x: width, y: height } = this.#arenaSize();
    const corners = mapQuad(this.#corners(), ({ x, y }) => ({ x: x * innerWidth, y: y * innerHeight }));
    const transform = perspective(width, height, corners);
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px`, transform });
    corners.forEach(({ x, y }, index) => {
      Object.assign(this.#handles[index]?.style ?? {}, { left: `${x}px`, top: `${y}px` });
    });
  }

  #makeMovable(handle: HTMLElement, index: number): void {
    const moveBy = (x: number, y: number): void => {
      const shifted = (corner: Point): Point => ({
        x: clamp(corner.x + x / innerWidth, 0, 1),
        y: clamp(corner.y + y / innerHeight, 0, 1),
      });
      const corners = mapQuad(this.#corners(), (corner, at) => (at === index ? shifted(corner) : corner));
      if (isConvex(corners)) this.#keep(corners);
    };
    handle.addEventListener('pointerdown', ({ pointerId }) => handle.setPointerCapture(pointerId));
    handle.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
      const corner = this.#corners()[index];
      if (!corner || !handle.hasPointerCapture(pointerId)) return;
      moveBy(clientX - corner.x * innerWidth, clientY - corner.y * innerHeight);
    });
    handle.addEventListener('keydown', (event) => {
      const direction = ARROWS[event.key];
      if (!direction) return;
      event.preventDefault();
      const pixels = event.shiftKey ? 10 : 1;
      moveBy(direction.x * pixels, direction.y * pixels);
    });
  }

  /** In pixels, as large as the screen allows. */
  #arenaSize(): Point {
    const { width, height } = this.scene.frame.world;
    const scale = Math.min(innerWidth / width, innerHeight / height);
    return { x: Math.ceil(width * scale), y: Math.ceil(height * scale) };
  }

  #storageKey(): string {
    const { width, height } = this.scene.frame.world;
    return `robobridge.corners.v1.${width}x${height}`;
  }

  #corners(): Quad {
    const key = this.#storageKey();
    if (this.#fit?.key !== key) this.#fit = { key, corners: storedCorners(key) };
    if (this.#fit.corners) return this.#fit.corners;
    const size = this.#arenaSize();
    const corner = (x: number, y: number): Point => ({
      x: (1 + (x * FIRST_SIZE * size.x) / innerWidth) / 2,
      y: (1 + (y * FIRST_SIZE * size.y) / innerHeight) / 2,
    });
    return [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)];
  }

  #keep(corners: Quad | undefined): void {
    const key = this.#storageKey();
    this.#fit = { key, corners };
    if (corners) localStorage.setItem(key, JSON.stringify(corners));
    else localStorage.removeItem(key);
  }

  /** The handles and buttons fade while nobody touches anything. */
  #wake(): void {
    document.body.classList.remove('idle');
    clearTimeout(this.#idleTimer);
    this.#idleTimer = window.setTimeout(() => document.body.classList.add('idle'), IDLE_MILLISECONDS);
  }
}

function storedCorners(key: string): Quad | undefined {
  try {
    const corners = JSON.parse(localStorage.getItem(key) ?? '') as Quad;
    return isConvex(corners) ? corners : undefined;
  } catch {
    return undefined;
  }
}
