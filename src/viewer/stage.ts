import { type Interest, MOST_RAY_ROBOTS } from '../servers/web/protocol.js';
import { ARROWS, byId, isEditing, onClick } from './dom.js';
import { drawArena } from './draw/arena.js';
import { Brush } from './draw/brush.js';
import { Gestures } from './gestures.js';
import { Projector } from './projector.js';
import type { Scene } from './scene.js';
import { Viewport } from './viewport.js';

const ZOOM_STEP = 1.4;
const PAN_PIXELS = 40;
/** In centimetres: a robot this far out of view may still have a ray in it. */
const REACH = 25;

/** The picture of the arena, and the ways to look at it. */
export class Stage {
  readonly viewport = new Viewport();
  readonly #canvas = byId('arena', HTMLCanvasElement);
  readonly #brush = new Brush(this.#canvas, this.viewport);
  readonly #projector: Projector;
  #viewDrawn = '';

  constructor(readonly scene: Scene) {
    const { viewport } = this;
    this.#projector = new Projector(this.#canvas, scene);
    new Gestures(this.#canvas, scene, viewport);
    onClick('zoom-in', () => viewport.zoom(ZOOM_STEP));
    onClick('zoom-out', () => viewport.zoom(1 / ZOOM_STEP));
    onClick('zoom-fit', () => (viewport.fitted = true));
    for (const layer of ['names', 'rays', 'trails'] as const) {
      onClick(`show-${layer}`, () => {
        scene.layers[layer] = !scene.layers[layer];
        byId(`show-${layer}`).ariaPressed = String(scene.layers[layer]);
      });
    }
    this.#canvas.addEventListener('contextrestored', () => (this.#viewDrawn = ''));
    addEventListener('keydown', (event) => this.#onKey(event));
  }

  /** Draws what has changed, and says which sensors the next frame should bring. */
  draw(): Interest {
    const { scene, viewport } = this;
    const projected = this.#projector.active;
    this.#projector.layOut();
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    viewport.layOut({ width, height }, scene.frame.world, projected);
    const changed = scene.advance();
    const inView = scene.robots.filter(({ pose }) => viewport.shows(pose, REACH));
    const view = JSON.stringify([viewport, devicePixelRatio, projected, scene.layers, scene.selected?.path]);
    if (changed || view !== this.#viewDrawn) drawArena(this.#brush, scene, inView, projected);
    this.#viewDrawn = view;

    const { selectedRobot } = scene;
    const withRays = inView.filter((robot) => inView.length <= MOST_RAY_ROBOTS || robot === selectedRobot);
    return {
      selected: selectedRobot?.index ?? null,
      rays: scene.layers.rays ? withRays.map(({ index }) => index) : [],
    };
  }

  #onKey(event: KeyboardEvent): void {
    const { scene, viewport } = this;
    const { key } = event;
    if (isEditing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === '+' || key === '=') viewport.zoom(ZOOM_STEP);
    if (key === '-') viewport.zoom(1 / ZOOM_STEP);
    if (key === '0') viewport.fitted = true;
    if (key === 'Escape') {
      scene.selected = undefined;
      this.#projector.show(false);
    }
    const direction = ARROWS[key];
    if (direction && (event.shiftKey || !scene.selectedRobot || !scene.isLive)) {
      event.preventDefault();
      viewport.pan(-direction.x * PAN_PIXELS, -direction.y * PAN_PIXELS);
    }
  }
}
