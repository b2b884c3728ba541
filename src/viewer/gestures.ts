import { distanceBetween, type Point, type Pose, toDegrees } from '../geometry/pose.js';
import { clamp } from '../support/numbers.js';
import { newestOnly } from './commands.js';
import { knobOf } from './draw/overlays.js';
import { type Piece, RobotPiece } from './pieces.js';
import { activate, leverAt } from './railways.js';
import type { Scene } from './scene.js';
import type { Viewport } from './viewport.js';

/** In pixels: how far a click may slip, and by how much a finger may miss. */
const SLIP = 4;
const MISS = 8;

interface Grip {
  readonly piece: Piece;
  /** Its pose with the pointer at this point of the world. */
  poseAt(point: Point): Pose;
}

/** What a mouse, a pen or fingers do on the arena: select, drag, turn, pan, zoom, and throw switches. */
export class Gestures {
  readonly #pointers = new Map<number, Point>();
  readonly #send = newestOnly();
  #grip: Grip | undefined;
  #moved = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly scene: Scene,
    readonly viewport: Viewport,
  ) {
    canvas.addEventListener('pointerdown', (event) => this.#press(event));
    canvas.addEventListener('pointermove', (event) => this.#move(event));
    canvas.addEventListener('pointerup', (event) => this.#lift(event));
    canvas.addEventListener('pointercancel', ({ pointerId }) => {
      this.#pointers.delete(pointerId);
      this.#letGo();
    });
    const zoom = (event: WheelEvent): void => {
      event.preventDefault();
      // A touchpad's pinch comes as small turns of the wheel with Control held.
      viewport.zoom(Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 5 : 1), -150, 150) / 500), spotOf(event));
    };
    canvas.addEventListener('wheel', zoom, { passive: false });
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, spotOf(event));
    this.#letGo();
    this.#moved = this.#pointers.size > 1;
    if (this.#moved) return;
    this.#grip = this.#gripAt(this.viewport.toWorld(spotOf(event)));
    if (this.#grip) this.scene.selected = this.#grip.piece;
  }

  #move(event: PointerEvent): void {
    const spot = spotOf(event);
    const point = this.viewport.toWorld(spot);
    const last = this.#pointers.get(event.pointerId);
    if (!last) return this.#hover(point);
    if (!this.#moved && distanceBetween(last, spot) < SLIP) return;
    this.#moved = true;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    this.#pointers.set(event.pointerId, spot);

    if (other) {
      this.viewport.zoom(distanceBetween(spot, other) / Math.max(1, distanceBetween(last, other)), other);
    } else if (this.#grip && this.scene.isLive) {
      const { piece } = this.#grip;
      piece.dragged = true;
      piece.pose = this.#grip.poseAt(point);
      // For a physical robot each pose is a fix, and only the last one is true.
      if (!(piece instanceof RobotPiece && piece.state.device)) void this.#place(piece);
    } else {
      this.viewport.pan(spot.x - last.x, spot.y - last.y);
    }
  }

  #lift(event: PointerEvent): void {
    if (!this.#pointers.delete(event.pointerId)) return;
    const piece = this.#grip?.piece;
    this.#grip = undefined;
    if (piece?.dragged) {
      void this.#place(piece).then(() => (piece.dragged = this.#grip?.piece === piece && this.#moved));
    } else if (!piece && !this.#moved) {
      const lever = leverAt(this.scene.frame, this.viewport.toWorld(spotOf(event)), this.viewport.scale);
      if (lever && this.scene.isLive) activate(lever);
      else this.scene.selected = undefined;
    }
  }

  #letGo(): void {
    if (this.#grip) this.#grip.piece.dragged = false;
    this.#grip = undefined;
  }

  #hover(point: Point): void {
    const { scene, viewport } = this;
    const onLever = scene.isLive && leverAt(scene.frame, point, viewport.scale);
    const overPiece = scene.isLive ? 'grab' : 'pointer';
    this.canvas.style.cursor = this.#gripAt(point) ? overPiece : onLever ? 'pointer' : '';
  }

  #gripAt(start: Point): Grip | undefined {
    const { scene, viewport } = this;
    const slack = MISS / viewport.scale;
    const { selected } = scene;
    if (selected && distanceBetween(start, knobOf(selected, viewport)) < 2 * slack) {
      const { x, y } = selected.pose;
      return { piece: selected, poseAt: (point) => ({ x, y, angle: Math.atan2(point.y - y, point.x - x) }) };
    }
    const piece = scene.pieceAt(start, slack);
    if (!piece) return undefined;
    const { pose } = piece;
    const { width, height } = scene.frame.world;
    return {
      piece,
      poseAt: ({ x, y }) => ({
        x: clamp(pose.x + x - start.x, 0, width),
        y: clamp(pose.y + y - start.y, 0, height),
        angle: pose.angle,
      }),
    };
  }

  #place({ path, pose }: Piece): Promise<void> {
    return this.#send(`${path}/pose`, { pos: [pose.x, pose.y], angle: toDegrees(pose.angle) });
  }
}

function spotOf({ offsetX, offsetY }: MouseEvent): Point {
  return { x: offsetX, y: offsetY };
}
