import { compose, type Pose, toRadians } from '../geometry/pose.js';
import { rectangle, type Shape } from '../geometry/shape.js';
import { Random } from '../support/random.js';
import { CameraModel } from './camera-model.js';
import { cellsOf, PAPER_CELLS, SQUARE_CELLS } from './codes.js';
import { type Picture, type Region, regionRound, wholeOf } from './picture.js';
import { type MarkerPlan, paperSizeOf, type PlannedMarker } from './plan.js';
import { cornersOf } from './square.js';

const LEVELS = { ink: 50, paper: 228, table: 188, floor: 88, body: 160 };
const NOISE = 2;
/** Rays are traced at the corners of blocks of this many pixels a side, and interpolated in between. */
const BLOCK = 8;
/** Rays a pixel, each way. */
const FINE = 3;
const TILT = toRadians(10);
/** Pixels to a centimetre that the camera is chosen for, and the widths that it comes in. */
const RESOLUTION = 4;
const WIDTHS = [960, 1280, 1920, 2560];

/** Something on the table: an outline, a marker, or both. */
export interface Subject {
  readonly pose: Pose;
  readonly height: number;
  readonly shape?: Shape;
  readonly marker?: PlannedMarker;
}

/** A height from which a usual webcam sees the whole arena. */
export function heightToSee({ width, height }: Pick<MarkerPlan, 'width' | 'height'>): number {
  return Math.round(Math.max(60, 0.9 * width, 1.6 * height));
}

/** A slightly tilted webcam with some barrel distortion, zoomed so that it sees the arena from this height. */
export function webcamOver(plan: MarkerPlan, height: number): CameraModel {
  const span = 1.25 * Math.max(plan.width, (plan.height * 16) / 9);
  const width = WIDTHS.find((pixels) => pixels >= RESOLUTION * span) ?? Math.max(...WIDTHS);
  return new CameraModel(
    { width, height: (width * 9) / 16 },
    { focalLength: height / span, k1: -0.08, k2: 0.01 },
    {
      x: plan.width / 2,
      y: plan.height / 2 - height * Math.tan(TILT),
      height,
      pitch: TILT,
      yaw: 0,
      roll: 0.03,
    },
  );
}

/** Draws what a camera sees of the table, with its markers and what stands on it. */
export class EmulatedCamera {
  readonly #picture: Picture;
  readonly #emptyTable: Uint8Array;
  readonly #random = new Random(1);
  readonly #cells = new Map<number, Uint8Array>();

  constructor(
    readonly camera: CameraModel,
    { width, height, table }: MarkerPlan,
  ) {
    this.#picture = { ...camera.size, data: new Uint8Array(camera.size.width * camera.size.height) };
    this.#paint(wholeOf(camera.size), 0, 1, (x, y) =>
      x > 0 && x < width && y > 0 && y < height ? LEVELS.table : LEVELS.floor,
    );
    for (const marker of table) {
      this.#draw({ pose: { ...marker.centre, angle: Math.PI / 2 }, height: marker.height, marker });
    }
    this.#emptyTable = this.#picture.data.slice();
  }

  /** The picture is good until the next one is taken. */
  shoot(subjects: readonly Subject[]): Picture {
    this.#picture.data.set(this.#emptyTable);
    for (const subject of subjects.toSorted((a, b) => a.height - b.height)) this.#draw(subject);
    return this.#picture;
  }

  #draw({ pose, height, shape, marker }: Subject): void {
    if (shape) {
      const { kind, radius, edges } = shape;
      this.#paintFigure(pose, shape, height, 1, (x, y) => {
        if (kind === 'disc') return x * x + y * y <= radius * radius ? LEVELS.body : -1;
        return edges.every((edge) => x * edge.normalX + y * edge.normalY <= edge.offset) ? LEVELS.body : -1;
      });
    }
    if (!marker) return;
    const cells = this.#cellsOf(marker.id);
    const perCentimetre = SQUARE_CELLS / marker.size;
    const centre = marker.role === 'table' ? pose : compose(pose, marker.offset);
    this.#paintFigure(
      centre,
      rectangle(paperSizeOf(marker), paperSizeOf(marker)),
      marker.height,
      FINE,
      (x, y) => {
        const row = PAPER_CELLS / 2 - x * perCentimetre;
        const column = PAPER_CELLS / 2 - y * perCentimetre;
        if (row < 0 || row >= PAPER_CELLS || column < 0 || column >= PAPER_CELLS) return -1;
        return cells[(row | 0) * PAPER_CELLS + (column | 0)] ?? -1;
      },
    );
  }

  #cellsOf(id: number): Uint8Array {
    const cells =
      this.#cells.get(id) ??
      Uint8Array.from(cellsOf(id).flat(), (isWhite) => (isWhite ? LEVELS.paper : LEVELS.ink));
    this.#cells.set(id, cells);
    return cells;
  }

  /** Paints the box round a shape, in the shape's own frame. */
  #paintFigure(
    pose: Pose,
    { kind, radius, edges }: Shape,
    height: number,
    rays: number,
    shadeAt: Shader,
  ): void {
    const outline =
      kind === 'disc'
        ? cornersOf(pose, 2 * radius)
        : edges.map(({ x, y }) => compose(pose, { x, y, angle: 0 }));
    const corners = outline.map((corner) => this.camera.project(corner, height));
    const [cos, sin] = [Math.cos(pose.angle), Math.sin(pose.angle)];
    this.#paint(regionRound(corners, 1, this.#picture), height, rays, (x, y) =>
      shadeAt((x - pose.x) * cos + (y - pose.y) * sin, (y - pose.y) * cos - (x - pose.x) * sin),
    );
  }

  #paint({ left, top, right, bottom }: Region, height: number, rays: number, shadeAt: Shader): void {
    const { width, data } = this.#picture;
    for (let blockY = top; blockY < bottom; blockY += BLOCK) {
      for (let blockX = left; blockX < right; blockX += BLOCK) {
        const origin = this.camera.locate({ x: blockX, y: blockY }, height);
        const across = this.camera.locate({ x: blockX + BLOCK, y: blockY }, height);
        const down = this.camera.locate({ x: blockX, y: blockY + BLOCK }, height);
        for (let row = blockY; row < Math.min(bottom, blockY + BLOCK); row++) {
          for (let column = blockX; column < Math.min(right, blockX + BLOCK); column++) {
            const behind = data[row * width + column] ?? 0;
            let sum = 0;
            for (let ray = 0; ray < rays * rays; ray++) {
              const u = (column - blockX + ((ray % rays) + 0.5) / rays - 0.5) / BLOCK;
              const v = (row - blockY + (Math.floor(ray / rays) + 0.5) / rays - 0.5) / BLOCK;
              const shade = shadeAt(
                origin.x + (across.x - origin.x) * u + (down.x - origin.x) * v,
                origin.y + (across.y - origin.y) * u + (down.y - origin.y) * v,
              );
              sum += shade < 0 ? behind : shade;
            }
            const level = sum / (rays * rays);
            if (level !== behind)
              data[row * width + column] = Math.round(level + this.#random.gaussian(NOISE));
          }
        }
      }
    }
  }
}

/** The grey level at a place on a plane, or -1 where what lies behind shows. */
type Shader = (x: number, y: number) => number;
