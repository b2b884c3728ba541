import type { Point } from '../../geometry/pose.js';
import { mayManage } from '../class/identity.js';
import { clamp } from '../../support/numbers.js';
import { showMessage } from '../messages.js';
import type { Scene } from '../scene/scene.js';
import { type Fit, storedFit, storeFit } from './fit.js';
import { isConvex, mapQuad, perspective, type Quad } from './perspective.js';

const IDLE_MILLISECONDS = 4000;
/** The buttons take no click until they have been in sight for this long. */
const WAKING_MILLISECONDS = 400;
/** The share of the screen that the arena takes until it is fitted, which leaves room to grab its corners. */
const FIRST_SIZE = 0.92;

/** The view that shows only the arena, warped so that its corners meet those of the real table. */
export class Projector {
  active = false;
  /** It shows markers in the arena's place, for the camera to find. */
  isAskingCamera = false;
  #hasAskedCamera = false;
  #kept: { readonly size: string; readonly fit: Fit | undefined } | undefined;
  #beforeReset: { readonly size: string; readonly fit: Fit } | undefined;
  /** The corners that have been moved in this window, though the fit is for another. */
  readonly #refitted = new Set<number>();
  #wokenAt = 0;
  #touchedAt = -Infinity;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly scene: Scene,
  ) {
    for (const name of ['pointermove', 'pointerdown', 'keydown']) addEventListener(name, () => this.#wake());
    addEventListener('resize', () => this.#refitted.clear());
    if (new URLSearchParams(location.search).has('projector')) this.show(true);
  }

  /** The handles and buttons fade while nobody touches anything. */
  get controls(): 'hidden' | 'waking' | 'shown' {
    const now = performance.now();
    if (now - this.#touchedAt > IDLE_MILLISECONDS) return 'hidden';
    return now - this.#wokenAt < WAKING_MILLISECONDS ? 'waking' : 'shown';
  }

  /** A reload leaves full screen, and the picture then misses the table. */
  get isFitForOtherWindow(): boolean {
    const size = this.#fit?.window;
    return size !== undefined && (size.x !== innerWidth || size.y !== innerHeight);
  }

  /** The emulated camera sees no projector. */
  get canAskCamera(): boolean {
    const { camera } = this.scene.frame.state;
    return (
      this.scene.isLive &&
      mayManage() &&
      camera?.state === 'online' &&
      camera.fit !== null &&
      camera.source !== 'emulated'
    );
  }

  /** In pixels. */
  get corners(): Quad {
    const size = this.#arenaSize();
    const corner = (x: number, y: number): Point => ({
      x: (innerWidth + x * FIRST_SIZE * size.x) / 2,
      y: (innerHeight + y * FIRST_SIZE * size.y) / 2,
    });
    const shares = this.#fit?.corners;
    if (!shares) return [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)];
    return mapQuad(shares, ({ x, y }) => ({ x: x * innerWidth, y: y * innerHeight }));
  }

  /** Refuses corners that would fold the picture over, and says so. They hold for a window of this size. */
  fitTo(corners: Quad, window: Point = { x: innerWidth, y: innerHeight }): boolean {
    if (!isConvex(corners)) return false;
    const shares = mapQuad(corners, ({ x, y }) => ({ x: x / innerWidth, y: y / innerHeight }));
    this.#keep({ corners: shares, window });
    return true;
  }

  /** A fit goes on belonging to its window until all four corners have been moved in another. */
  moveCorner(index: number, { x, y }: Point): void {
    const moved = { x: clamp(x, 0, innerWidth), y: clamp(y, 0, innerHeight) };
    const corners = mapQuad(this.corners, (corner, at) => (at === index ? moved : corner));
    if (this.isFitForOtherWindow) this.#refitted.add(index);
    this.fitTo(corners, this.#refitted.size < corners.length ? this.#fit?.window : undefined);
  }

  turn(): void {
    const [first, ...others] = this.corners;
    this.#refitted.clear();
    this.fitTo([...others, first], this.#fit?.window);
  }

  /** Pressed again, it still offers the fit that it took away. */
  resetCorners(): void {
    const [size, fit] = [this.#size, this.#fit];
    if (fit) this.#beforeReset = { size, fit };
    const before = this.#beforeReset;
    if (before?.size !== size) return showMessage('No corner has been moved yet.', { tone: 'accent' });
    this.#keep(undefined);
    showMessage('The corners were reset.', {
      tone: 'accent',
      action: { label: 'Undo', run: () => this.#keep(before.fit) },
      isOver: () => this.#size !== size,
    });
  }

  show(active: boolean): void {
    if (active === this.active) return;
    this.active = active;
    this.isAskingCamera = this.#hasAskedCamera = false;
    history.replaceState(null, '', active ? '?projector' : location.pathname);
    this.#touchedAt = performance.now();
    this.#wokenAt = -Infinity;
    // No arrow key should drive a robot whose selection cannot be seen.
    if (active) this.scene.selected = undefined;
    else this.canvas.style.cssText = '';
    if (!active && document.fullscreenElement) void document.exitFullscreen();
  }

  async fillScreen(): Promise<void> {
    try {
      await document.documentElement.requestFullscreen();
    } catch {
      showMessage('The browser keeps this page out of full screen. Try F11.');
    }
  }

  /** Called before each drawing. */
  layOut(): void {
    if (!this.active) return;
    if (!this.#hasAskedCamera && this.canAskCamera && (!this.#fit || this.isFitForOtherWindow))
      this.isAskingCamera = this.#hasAskedCamera = true;
    const { x: width, y: height } = this.#arenaSize();
    const transform = perspective(width, height, this.corners);
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px`, transform });
  }

  /** In pixels, as large as the screen allows. */
  #arenaSize(): Point {
    const { width, height } = this.scene.frame.world;
    const scale = Math.min(innerWidth / width, innerHeight / height);
    return { x: Math.ceil(width * scale), y: Math.ceil(height * scale) };
  }

  get #size(): string {
    const { width, height } = this.scene.frame.world;
    return `${width}x${height}`;
  }

  get #fit(): Fit | undefined {
    const size = this.#size;
    if (this.#kept?.size !== size) this.#kept = { size, fit: storedFit(size) };
    return this.#kept.fit;
  }

  #keep(fit: Fit | undefined): void {
    this.#kept = { size: this.#size, fit };
    storeFit(this.#size, fit);
  }

  #wake(): void {
    if (this.controls === 'hidden') this.#wokenAt = performance.now();
    this.#touchedAt = performance.now();
  }
}
