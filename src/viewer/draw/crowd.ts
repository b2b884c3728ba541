import type { RobotPiece } from '../scene/pieces.js';
import { Viewport } from '../stage/viewport.js';
import { Brush } from './brush.js';
import { drawPlainRobot } from './robot.js';

const HEADINGS = 64;
/** Programs can light a robot in any colour, so the pictures are forgotten when there are this many. */
const MOST_SPRITES = 2000;
/** Shades of each of the top's colours that are told apart. */
const SHADES = 4;

/**
 * Draws plain robots by copying small pictures to whole pixels, which without a GPU is several times faster than
 * filling their outlines.
 */
export class Crowd {
  readonly #sprites = new Map<string, HTMLCanvasElement[]>();
  #count = 0;
  #scale = 0;

  constructor(readonly brush: Brush) {}

  draw(robots: readonly RobotPiece[]): void {
    const { context, viewport, density } = this.brush;
    const scale = viewport.scale * density;
    if (scale !== this.#scale || this.#count > MOST_SPRITES) {
      this.#sprites.clear();
      this.#count = 0;
    }
    // Pictures made in the middle of a zoom would serve for one frame only.
    const isZooming = scale !== this.#scale;
    this.#scale = scale;
    if (isZooming) return robots.forEach((robot) => drawPlainRobot(this.brush, robot, robot.pose));

    context.resetTransform();
    for (const robot of robots) {
      const sprite = this.#spriteOf(robot);
      const { x, y } = viewport.toScreen(robot.pose);
      const half = sprite.width / 2;
      context.drawImage(sprite, Math.round(x * density - half), Math.round(y * density - half));
    }
  }

  #spriteOf(robot: RobotPiece): HTMLCanvasElement {
    const { type, leds, topColor } = robot.state;
    const isDark = leds.length === 0 && !topColor;
    const look = isDark
      ? type
      : [type, leds.some(Boolean), topColor?.map((share) => Math.round(share * SHADES))].join();
    let sprites = this.#sprites.get(look);
    if (!sprites) this.#sprites.set(look, (sprites = []));
    const heading = Math.round((robot.pose.angle * HEADINGS) / (2 * Math.PI)) & (HEADINGS - 1);
    return (sprites[heading] ??= this.#paint(robot, (2 * Math.PI * heading) / HEADINGS));
  }

  #paint(robot: RobotPiece, angle: number): HTMLCanvasElement {
    const { scale } = this.brush.viewport;
    const half = Math.ceil(robot.radius * scale) + 1;
    const view = Object.assign(new Viewport(), {
      width: 2 * half,
      height: 2 * half,
      scale,
      origin: { x: half, y: half },
    });
    const brush = new Brush(document.createElement('canvas'), view, true);
    brush.begin();
    drawPlainRobot(brush, robot, { x: 0, y: 0, angle });
    this.#count++;
    return brush.canvas;
  }
}
