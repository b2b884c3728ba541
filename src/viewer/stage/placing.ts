import { distanceBetween, type Point, type Pose } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import { mayManage, mayPlace } from '../class/identity.js';
import { type Brush, COLORS } from '../draw/brush.js';
import { drawSelection, KNOB_RADIUS, knobOf } from '../draw/overlays.js';
import { traceHull } from '../draw/robot.js';
import { isShortcut } from '../keys.js';
import { type Piece, RobotPiece } from '../scene/pieces.js';
import { activate, leverAt } from '../scene/railways.js';
import type { Scene } from '../scene/scene.js';
import { Moves } from './moves.js';
import { type Grip, MISS, type Tool } from './tool.js';
import type { Viewport } from './viewport.js';

/** Selects robots and loose bodies, drags and turns them, and throws switches. */
export class Placing implements Tool {
  readonly #moves: Moves;
  /** A drag moves only this outline. The piece itself would shove aside all that it passes. */
  #ghost: { readonly piece: Piece; readonly pose: Pose } | undefined;

  constructor(
    readonly scene: Scene,
    readonly viewport: Viewport,
  ) {
    this.#moves = new Moves(scene);
  }

  get look(): unknown {
    return [this.scene.selected?.path, this.#ghost?.pose];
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
    if (selected && mayPlace(selected) && pixelsToKnob < KNOB_RADIUS + (beneath ? 0 : MISS)) {
      return this.#grip(selected, beneath ?? selected, (point, { x, y, angle }) => {
        const turn = Math.atan2(point.y - y, point.x - x) - Math.atan2(start.y - y, start.x - x);
        return { x, y, angle: angle + turn };
      });
    }
    if (!beneath || !mayPlace(beneath)) return undefined;
    const { width, height } = scene.frame.world;
    return this.#grip(beneath, beneath, ({ x, y }, from) => ({
      x: clamp(from.x + x - start.x, 0, width),
      y: clamp(from.y + y - start.y, 0, height),
      angle: from.angle,
    }));
  }

  click(point: Point): void {
    const { scene, viewport } = this;
    const lever = scene.isLive && mayManage() && leverAt(scene.frame, point, viewport.scale);
    if (lever) activate(lever);
    else scene.selected = scene.pieceAt(point, MISS / viewport.scale);
  }

  cursorAt(point: Point): string {
    const { scene, viewport } = this;
    if (this.gripAt(point)) return 'grab';
    const isOnLever = scene.isLive && mayManage() && leverAt(scene.frame, point, viewport.scale);
    return isOnLever || scene.pieceAt(point, 0) ? 'pointer' : '';
  }

  onKey(event: KeyboardEvent): boolean {
    if (!isShortcut(event, 'z') || event.shiftKey) return false;
    void this.#moves.undo();
    return true;
  }

  draw(brush: Brush): void {
    const { selected, isLive } = this.scene;
    if (!selected) return;
    const ghost = this.ghostOf(selected);
    if (ghost) drawGhost(brush, selected, ghost);
    drawSelection(
      brush,
      { pose: ghost ?? selected.pose, radius: selected.radius },
      isLive && mayPlace(selected),
    );
  }

  /** Where it would be dropped, while it is dragged. */
  ghostOf(piece: Piece): Pose | undefined {
    return this.#ghost?.piece === piece ? this.#ghost.pose : undefined;
  }

  /** Puts a piece somewhere, and offers to undo that. */
  place(piece: Piece, to: Pose): Promise<boolean> {
    return this.#moves.make(piece, to);
  }

  forget(): void {
    this.#moves.forget();
  }

  #grip(piece: Piece, clicked: Piece, poseAt: (point: Point, from: Pose) => Pose): Grip {
    const from = piece.pose;
    return {
      click: () => (this.scene.selected = clicked),
      move: (point) => {
        this.scene.selected = piece;
        this.#ghost = { piece, pose: poseAt(point, from) };
      },
      drop: () => {
        const ghost = this.#ghost;
        if (!ghost) return;
        // Another drag may have begun meanwhile.
        void this.place(piece, ghost.pose).then(() => this.#ghost === ghost && (this.#ghost = undefined));
      },
      cancel: () => (this.#ghost = undefined),
    };
  }
}

function drawGhost(brush: Brush, piece: Piece, pose: Pose): void {
  brush.at(pose);
  if (piece instanceof RobotPiece) traceHull(brush, piece.model);
  else if (piece.view.type === 'box') brush.box(0, 0, ...piece.view.size);
  else brush.disc(0, 0, piece.radius);
  brush.fill(COLORS.accent, 0.3).stroke(COLORS.paper, 4).stroke(COLORS.accent, 2);
}
