import {
  compose,
  distanceBetween,
  type Point,
  type Pose,
  relativeTo,
  toDegrees,
} from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import { newestOnly } from '../api/requests.js';
import type { Brush } from '../draw/brush.js';
import { drawSelection, KNOB_RADIUS, knobOf } from '../draw/overlays.js';
import { isShortcut } from '../keys.js';
import { showMessage } from '../messages.js';
import { isPhysical, type Piece } from '../scene/pieces.js';
import { activate, leverAt } from '../scene/railways.js';
import type { Scene } from '../scene/scene.js';
import { type Grip, MISS, type Tool } from './tool.js';
import type { Viewport } from './viewport.js';

const MOST_UNDONE = 50;

/** Selects robots and loose bodies, drags and turns them, and throws switches. */
export class Placing implements Tool {
  readonly #send = newestOnly();
  #history: { readonly piece: Piece; readonly from: Pose; readonly to: Pose }[] = [];

  constructor(
    readonly scene: Scene,
    readonly viewport: Viewport,
  ) {}

  get look(): unknown {
    return this.scene.selected?.path;
  }

  gripAt(start: Point): Grip | undefined {
    const { scene, viewport } = this;
    if (!scene.isLive) return undefined;
    const { selected } = scene;
    const beneath = scene.pieceAt(start, MISS / viewport.scale);
    const pixelsToKnob = selected
      ? distanceBetween(start, knobOf(selected, viewport)) * viewport.scale
      : Infinity;
    // Over another piece, only a drag from the knob itself is meant for the knob.
    if (selected && pixelsToKnob < KNOB_RADIUS + (beneath ? 0 : MISS)) {
      return this.#grip(selected, beneath ?? selected, (point, { x, y, angle }) => {
        const turn = Math.atan2(point.y - y, point.x - x) - Math.atan2(start.y - y, start.x - x);
        return { x, y, angle: angle + turn };
      });
    }
    if (!beneath) return undefined;
    const { width, height } = scene.frame.world;
    return this.#grip(beneath, beneath, ({ x, y }, from) => ({
      x: clamp(from.x + x - start.x, 0, width),
      y: clamp(from.y + y - start.y, 0, height),
      angle: from.angle,
    }));
  }

  click(point: Point): void {
    const { scene, viewport } = this;
    const lever = scene.isLive && leverAt(scene.frame, point, viewport.scale);
    if (lever) activate(lever);
    else scene.selected = scene.pieceAt(point, MISS / viewport.scale);
  }

  cursorAt(point: Point): string {
    const { scene, viewport } = this;
    if (!scene.isLive) return scene.pieceAt(point, 0) ? 'pointer' : '';
    return this.gripAt(point) ? 'grab' : leverAt(scene.frame, point, viewport.scale) ? 'pointer' : '';
  }

  onKey(event: KeyboardEvent): boolean {
    if (!isShortcut(event, 'z') || event.shiftKey) return false;
    this.#undo();
    return true;
  }

  draw(brush: Brush): void {
    if (this.scene.selected) drawSelection(brush, this.scene.selected, this.scene.isLive);
  }

  /** Puts a piece somewhere, and offers to undo that. */
  async place(piece: Piece, to: Pose, from = piece.target): Promise<boolean> {
    if (!(await this.#put(piece, to))) return false;
    this.#history = [...this.#history.slice(1 - MOST_UNDONE), { piece, from, to }];
    const text = isPhysical(piece) ? `The twin of ${piece.name} was moved.` : `${piece.name} was moved.`;
    showMessage(text, { tone: 'accent', action: { label: 'Undo', run: () => this.#undo() } });
    return true;
  }

  /** After a restart, earlier poses mean nothing. */
  forget(): void {
    this.#history = [];
  }

  #undo(): void {
    this.#history = this.#history.filter(({ piece }) => this.scene.pieces.includes(piece));
    const last = this.#history.pop();
    if (!last) return showMessage('There is no move to undo.', { tone: 'accent' });
    const { piece, from, to } = last;
    // What a real robot has driven since stays driven.
    const pose = isPhysical(piece) ? compose(from, relativeTo(to, piece.target)) : from;
    void this.#put(piece, pose).then((isDone) => {
      if (isDone) showMessage(`${piece.name} was put back.`, { tone: 'accent' });
    });
  }

  #grip(piece: Piece, clicked: Piece, poseAt: (point: Point, from: Pose) => Pose): Grip {
    const from = piece.pose;
    return {
      click: () => (this.scene.selected = clicked),
      move: (point) => {
        this.scene.selected = piece;
        piece.dragged = true;
        piece.pose = poseAt(point, from);
        // For a physical robot each pose is a fix, and only the last one is true.
        if (!isPhysical(piece)) void this.#put(piece, piece.pose);
      },
      drop: () => {
        const to = piece.pose;
        const before = isPhysical(piece) ? piece.target : from;
        // It may have been picked up again meanwhile.
        void this.place(piece, to, before).then(() => (piece.dragged = piece.pose !== to));
      },
      cancel: () => {
        piece.dragged = false;
        if (!isPhysical(piece)) void this.#put(piece, from);
      },
    };
  }

  #put({ path }: Piece, { x, y, angle }: Pose): Promise<boolean> {
    return this.#send(`${path}/pose`, { pos: [x, y], angle: toDegrees(angle) });
  }
}
