import { type Interest, MOST_RAY_ROBOTS } from '../../servers/web/protocol.js';
import { ArenaPainter } from '../draw/arena.js';
import { Brush } from '../draw/brush.js';
import { ARROWS, isEditing, isShortcut } from '../keys.js';
import { Projector } from '../projector/projector.js';
import type { RobotPiece } from '../scene/pieces.js';
import type { Scene } from '../scene/scene.js';
import { Gestures } from './gestures.js';
import { Placing } from './placing.js';
import type { Tool } from './tool.js';
import { Viewport } from './viewport.js';

export const ZOOM_STEP = 1.4;
const PAN_PIXELS = 40;
/** In centimetres: a robot this far out of view may still have a ray in it. */
const REACH = 25;
/** A robot that is followed is drawn with at least this radius. */
const FOLLOWED_PIXELS = 36;
/** So that a request for a frame stays within the stream's limit, however long the robots' names are. */
const MOST_NAME_BYTES = 3000;

/** The picture of the arena, and the ways to look at it. */
export class Stage {
  readonly viewport = new Viewport();
  readonly projector: Projector;
  readonly placing: Placing;
  tool: Tool;
  readonly #brush: Brush;
  readonly #painter: ArenaPainter;
  readonly #gestures: Gestures;
  #inView: RobotPiece[] = [];
  #viewDrawn = '';

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly scene: Scene,
  ) {
    const { viewport } = this;
    this.projector = new Projector(canvas, scene);
    this.tool = this.placing = new Placing(scene, viewport);
    this.#brush = new Brush(canvas, viewport);
    this.#painter = new ArenaPainter(this.#brush, scene);
    this.#gestures = new Gestures(canvas, viewport, () => this.tool);
    canvas.addEventListener('contextrestored', () => (this.#viewDrawn = ''));
    addEventListener('keydown', (event) => this.#onKey(event));
  }

  /** Draws what has changed. */
  draw(): void {
    const { scene, viewport, tool } = this;
    const projected = this.projector.active;
    this.projector.layOut();
    const changed = scene.advance();
    const { clientWidth: width, clientHeight: height } = this.canvas;
    viewport.layOut({ width, height }, scene.frame.world, projected, scene.selected?.pose);
    this.#inView = scene.robots.filter(({ pose }) => viewport.shows(pose, REACH));
    const view = JSON.stringify([viewport, devicePixelRatio, projected, scene.layers, tool.look]);
    if (changed || view !== this.#viewDrawn)
      this.#painter.paint(this.#inView, projected, () => projected || tool.draw(this.#brush));
    this.#viewDrawn = view;
  }

  /** Which sensors the next frame should bring. */
  interest(): Interest {
    const { selectedRobot, layers } = this.scene;
    const others = this.#inView.length <= MOST_RAY_ROBOTS ? this.#inView : [];
    const wanted = layers.rays ? [...new Set([selectedRobot ?? [], others].flat())] : [];
    let bytes = 0;
    const fits = (name: string): boolean =>
      (bytes += new TextEncoder().encode(JSON.stringify(name)).length) < MOST_NAME_BYTES;
    const rays = wanted.map(({ name }) => name).filter(fits);
    return { selected: selectedRobot?.name ?? null, rays: rays.slice(0, MOST_RAY_ROBOTS) };
  }

  toggleFollowing(): void {
    const { viewport, scene } = this;
    viewport.isFollowing = !viewport.isFollowing && scene.selected !== undefined;
    if (viewport.isFollowing && scene.selected)
      viewport.zoom(Math.max(1, FOLLOWED_PIXELS / (scene.selected.radius * viewport.scale)));
  }

  /** In or out, keeping what is selected in view. */
  zoom(factor: number): void {
    const { viewport } = this;
    const pose = this.scene.selected?.pose;
    viewport.zoom(factor, pose && viewport.shows(pose, 0) ? viewport.toScreen(pose) : undefined);
  }

  #onKey(event: KeyboardEvent): void {
    const { scene, viewport } = this;
    const { key } = event;
    if ((key === 'Escape' || isShortcut(event, 'z')) && this.#gestures.cancel()) return;
    if (isEditing(event) || event.defaultPrevented) return;
    if (this.tool.onKey(event)) return event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === '+' || key === '=') this.zoom(ZOOM_STEP);
    if (key === '-') this.zoom(1 / ZOOM_STEP);
    if (key === '0') viewport.fit();
    if (key === 'f') this.toggleFollowing();
    if (key === 'Escape') {
      scene.selected = undefined;
      this.projector.show(false);
    }
    const direction = ARROWS[key];
    const isForPanel = event.target instanceof Element && event.target.closest('aside') && !event.shiftKey;
    if (direction && !isForPanel && (event.shiftKey || !scene.selectedRobot || !scene.isLive)) {
      event.preventDefault();
      viewport.pan(-direction.x * PAN_PIXELS, -direction.y * PAN_PIXELS);
    }
  }
}
