import { ORIGIN, type Point, type Pose } from '../../geometry/pose.js';
import type { Viewport } from '../stage/viewport.js';

/** Strong enough to show on a white floor and on a black one. */
export const COLORS = {
  ink: '#1c2533',
  paper: '#ffffff',
  stage: '#0e141d',
  accent: '#2583f0',
  amber: '#f59e0b',
  online: '#0b9484',
  connecting: '#b86a06',
  offline: '#d92632',
};

/** Without its alpha: walls and bodies are solid whatever their colour says. */
export function cssColor([red, green, blue]: readonly number[]): string {
  return `rgb(${red} ${green} ${blue})`;
}

export function contextOf(canvas: HTMLCanvasElement, alpha = true): CanvasRenderingContext2D {
  const context = canvas.getContext('2d', { alpha });
  if (context) return context;
  throw new Error('This browser cannot draw on a canvas.');
}

/** A canvas to draw on in centimetres, with line widths in pixels. */
export class Brush {
  readonly context: CanvasRenderingContext2D;
  /** One CSS pixel in the current units. */
  pixel = 1;
  /** The canvas's own pixels to a CSS pixel. */
  density = 1;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly viewport: Viewport,
    alpha = false,
  ) {
    this.context = contextOf(canvas, alpha);
  }

  /** Gives the canvas the view's size. */
  begin(): void {
    const { canvas, context, viewport } = this;
    this.density = Math.min(devicePixelRatio, 2);
    const width = Math.round(viewport.width * this.density);
    const height = Math.round(viewport.height * this.density);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.onScreen();
    context.lineJoin = context.lineCap = 'round';
  }

  /** From here on, draws in the frame of this pose. `unit` is in centimetres. */
  at(pose: Pose = ORIGIN, unit = 1): void {
    const { x, y } = this.viewport.toScreen(pose);
    const scale = this.viewport.scale * unit;
    const cos = Math.cos(pose.angle) * scale * this.density;
    const sin = Math.sin(pose.angle) * scale * this.density;
    this.context.setTransform(cos, -sin, -sin, -cos, x * this.density, y * this.density);
    this.pixel = 1 / scale;
  }

  /** From here on, draws in pixels from this point of the canvas. */
  onScreen({ x, y }: Point = ORIGIN): void {
    this.context.setTransform(this.density, 0, 0, this.density, x * this.density, y * this.density);
    this.pixel = 1;
  }

  disc(x: number, y: number, radius: number): this {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    return this;
  }

  /** Centred on x, y. */
  box(x: number, y: number, width: number, height: number, rounding = 0): this {
    this.context.beginPath();
    this.context.roundRect(x - width / 2, y - height / 2, width, height, rounding);
    return this;
  }

  line(points: readonly Point[]): this {
    this.context.beginPath();
    for (const { x, y } of points) this.context.lineTo(x, y);
    return this;
  }

  polygon(corners: readonly Point[]): this {
    this.line(corners).context.closePath();
    return this;
  }

  fill(color: string, opacity = 1): this {
    const { context } = this;
    context.fillStyle = color;
    context.globalAlpha = opacity;
    context.fill();
    context.globalAlpha = 1;
    return this;
  }

  /** At most one of the screen's pixels wide, which browsers draw many times faster than any wider line. */
  hairline(color: string, opacity = 1): this {
    return this.stroke(color, 0.95 / this.density, { opacity });
  }

  stroke(color: string, pixels: number, { opacity = 1, dash = 0 } = {}): this {
    const { context } = this;
    context.strokeStyle = color;
    context.lineWidth = pixels * this.pixel;
    context.globalAlpha = opacity;
    if (dash) context.setLineDash([dash * this.pixel, (dash + pixels) * this.pixel]);
    context.stroke();
    if (dash) context.setLineDash([]);
    context.globalAlpha = 1;
    return this;
  }

  /** For the text that follows, which is centred on its line. */
  font(font: string, align: CanvasTextAlign): void {
    Object.assign(this.context, {
      font: `${font} system-ui, sans-serif`,
      textAlign: align,
      textBaseline: 'middle',
    });
  }

  text(text: string, x: number, color: string): void {
    this.context.fillStyle = color;
    this.context.fillText(text, x, 1);
  }
}
