import type { Pair, RobotState } from '../bridge/state.js';
import {
  distanceBetween,
  interpolate,
  ORIGIN,
  type Point,
  type Pose,
  relativeTo,
  toRadians,
  wrapAngle,
} from '../geometry/pose.js';
import type { BodyView, ModelView } from '../servers/web/protocol.js';

/** In centimetres. What moves further between two frames was put there, and did not travel. */
const JUMP = 15;
const STILL = 1e-4;
/** In centimetres. A trail with few points spaces them out to reach this length. */
const SHORTEST_TRAIL = 24;
const TRAIL_SECONDS = 12;

/** Something that moves. It glides from where it is drawn to where the newest frame has it. */
export class Glider {
  pose: Pose = ORIGIN;
  /** While it is dragged, the pointer says where it is. */
  dragged = false;
  #from: Pose | undefined;
  #to: Pose = ORIGIN;

  /** Says whether it jumped. */
  aimAt({ pos: [x, y], angle }: { pos: Pair; angle: number }): boolean {
    const jumped = !this.#from || this.dragged || distanceBetween(this.#to, { x, y }) > JUMP;
    this.#to = { x, y, angle: this.pose.angle + wrapAngle(toRadians(angle) - this.pose.angle) };
    this.#from = jumped ? this.#to : this.pose;
    return jumped;
  }

  /** Says whether it moves. */
  glide(fraction: number): boolean {
    if (this.dragged) return true;
    const { x, y, angle } = this.pose;
    this.pose = interpolate(this.#from ?? this.#to, this.#to, fraction);
    return Math.hypot(this.pose.x - x, this.pose.y - y, this.pose.angle - angle) > STILL;
  }
}

export class RobotPiece extends Glider {
  readonly movable = true;
  /** The oldest point first. */
  trail: (Point & { time: number })[] = [];
  /** How far each proximity sensor's ray goes. Empty unless the page asked. */
  rays: readonly number[] = [];

  constructor(
    /** Its position in the state's list. */
    readonly index: number,
    public state: RobotState,
    readonly model: ModelView,
  ) {
    super();
  }

  get name(): string {
    return this.state.name;
  }

  /** Under /api/. */
  get path(): string {
    return `robots/${encodeURIComponent(this.name)}`;
  }

  get radius(): number {
    return this.model.radius;
  }

  update(state: RobotState, time: number, mostTrailPoints: number): void {
    this.state = state;
    this.rays = [];
    const last = this.trail.at(-1);
    if (this.aimAt(state) || (last && time < last.time)) {
      this.trail = [];
    } else if (!last || distanceBetween(last, this.pose) > Math.max(1, SHORTEST_TRAIL / mostTrailPoints)) {
      this.trail.push({ x: this.pose.x, y: this.pose.y, time });
    }
    const isStale = (): boolean => (this.trail[0]?.time ?? time) < time - TRAIL_SECONDS;
    while (this.trail.length > mostTrailPoints || isStale()) this.trail.shift();
  }

  covers(point: Point, slack: number): boolean {
    const { x, y } = relativeTo(this.pose, { ...point, angle: 0 });
    const behind =
      this.model.outline.length > 0 && this.model.outline.every((corner) => x < corner.x - slack);
    return !behind && Math.hypot(x, y) <= this.radius + slack;
  }
}

export class BodyPiece extends Glider {
  readonly name: string;
  readonly path: string;
  readonly radius: number;
  readonly movable: boolean;

  constructor(readonly view: BodyView) {
    super();
    this.name = `${view.type === 'box' ? 'Box' : 'Cylinder'} ${view.index}`;
    this.path = `bodies/${view.index}`;
    this.radius = view.type === 'box' ? Math.hypot(...view.size) / 2 : view.radius;
    this.movable = view.movable;
  }

  covers(point: Point, slack: number): boolean {
    const { x, y } = relativeTo(this.pose, { ...point, angle: 0 });
    if (this.view.type === 'cylinder') return Math.hypot(x, y) <= this.radius + slack;
    const [sizeX, sizeY] = this.view.size;
    return Math.abs(x) <= sizeX / 2 + slack && Math.abs(y) <= sizeY / 2 + slack;
  }
}

export type Piece = RobotPiece | BodyPiece;
