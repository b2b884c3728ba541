import type { Body } from '../../arena/body.js';
import { Robot } from '../../arena/robot.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { Gap, measureGap, measureGapToWall } from '../../geometry/gap.js';
import {
  compose,
  distanceBetween,
  type Point,
  type Pose,
  toRadians,
  wrapAngle,
} from '../../geometry/pose.js';
import { Figure } from '../../geometry/shape.js';
import { AT_REST, type Wheels } from '../../geometry/wheels.js';
import { quote } from '../../support/text.js';
import { FloorMap } from './floor-map.js';
import { CONTROL_PERIOD, driveAlong, follow, type Manoeuvre, turnTo, wait } from './manoeuvres.js';

/** Within this a robot is on its mark. */
const TOLERANCE = { distance: 1, angle: toRadians(4) };
const MOST_ATTEMPTS = 6;
/** Seconds for the wheels to stop, and for a camera to see where. */
const SETTLING = 0.6;
/** Seconds for which it waits for a camera or a tracker to say where the robot is. */
const LONGEST_SEARCH = 4;
/** Centimetres that it drives straight to get out of a tight place, or into one. */
const STRAIGHTS = [2, 4, 6, 8, 10, 12, 15, 18, 21, 25];
/** Centimetres by which something may reach onto a mark without taking it. */
const GRAZE = 0.5;

/** Gives the wheels' speeds, and then nothing if it got there, or else the rest of a sentence that says why not. */
export type Drive = Generator<Wheels, string | undefined>;

/** One real robot's way to its start mark. It goes by the twin, and plans afresh for each attempt. */
export class HomingRun {
  readonly mark: Pose;
  readonly #bridge: Bridge;
  readonly #robot: BridgeRobot;

  constructor(bridge: Bridge, robot: BridgeRobot) {
    this.#bridge = bridge;
    this.#robot = robot;
    this.mark = bridge.startMarkOf(robot.name);
  }

  get distance(): number {
    return distanceBetween(this.#robot.body, this.mark);
  }

  /** Whether nothing stands on its mark, and a route leads there. */
  get isOpen(): boolean {
    if (this.isOnMark) return true;
    const map = this.#map();
    return !this.occupant && map.routeTo(this.#entrance(map)) !== undefined;
  }

  /** What stands on its mark. */
  get occupant(): Body | undefined {
    const { body } = this.#robot;
    const [place, gap] = [new Figure(body.shape, this.mark), new Gap()];
    return [...this.#bridge.arena.bodies].find(
      (other) => other !== body && measureGap(place, other, -GRAZE, gap),
    );
  }

  *driveHome(): Drive {
    const { body } = this.#robot;
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      if (!(yield* this.#awaitPose()))
        return 'it is not known where it is. Put it on its mark, and run "robobridge place"';
      if (this.isOnMark) return undefined;
      const { occupant } = this;
      if (occupant) return `${this.#describe(occupant)} is on its mark. Move that away`;
      yield* this.#makeRoom();
      const map = yield* this.#mapInOwnTick();
      const entrance = this.#entrance(map);
      const route = map.routeTo(entrance);
      if (!route)
        return 'no way to its mark is wide enough. Clear one, or carry it there and run "robobridge place"';
      const isInFront = (yield* follow(body, route)) && (yield* turnTo(body, this.mark.angle));
      if (isInFront && entrance !== this.mark && (yield* driveAlong(body, this.mark)))
        yield* turnTo(body, this.mark.angle);
      yield* wait(SETTLING);
    }
    if (this.isOnMark) return undefined;
    return `it is stuck ${this.distance.toFixed(1)} cm from its mark. Carry it there, and run "robobridge place"`;
  }

  /** Drives to the nearest place that is clear of these marks, for robots that are in each other's way. */
  *giveWay(marks: readonly Point[]): Drive {
    const { body } = this.#robot;
    if (!(yield* this.#awaitPose())) return undefined;
    yield* this.#makeRoom();
    const map = yield* this.#mapInOwnTick();
    const clearance = 3 * body.shape.radius + this.#bridge.options.margin;
    const isAside = (point: Point): boolean =>
      map.isRoomy(point) && marks.every((mark) => distanceBetween(mark, point) > clearance);
    const route = map.routeToAny(isAside);
    if (route) yield* follow(body, route);
    yield* wait(SETTLING);
    return undefined;
  }

  get isOnMark(): boolean {
    const turn = Math.abs(wrapAngle(this.#robot.body.angle - this.mark.angle));
    return this.distance <= TOLERANCE.distance && turn <= TOLERANCE.angle;
  }

  *#awaitPose(): Manoeuvre {
    for (let waited = 0; waited < LONGEST_SEARCH && !isLocated(this.#robot); waited += CONTROL_PERIOD)
      yield AT_REST;
    return isLocated(this.#robot);
  }

  /** A turn would be held by what is beside it, or would sweep that away. */
  *#makeRoom(): Generator<Wheels, void> {
    const { body } = this.#robot;
    const place = this.#nearestRoomyPlace(yield* this.#mapInOwnTick(), body.pose);
    if (place && distanceBetween(place, body) > 0) yield* driveAlong(body, place);
  }

  /** Where it turns to its mark's heading. */
  #entrance(map: FloorMap): Pose {
    return this.#nearestRoomyPlace(map, this.mark) ?? this.mark;
  }

  /** The pose itself, or one straight ahead of it or behind it, to which nothing is in the way. */
  #nearestRoomyPlace(map: FloorMap, pose: Pose): Pose | undefined {
    if (map.isRoomy(pose)) return pose;
    const deepest = this.#overlapAt(pose) + GRAZE;
    let directions = [-1, 1];
    for (const length of STRAIGHTS) {
      const placeAt = (direction: number): Pose => compose(pose, { x: direction * length, y: 0, angle: 0 });
      directions = directions.filter((direction) => this.#overlapAt(placeAt(direction)) <= deepest);
      const roomy = directions.map(placeAt).find((place) => map.isRoomy(place));
      if (roomy) return roomy;
    }
    return undefined;
  }

  #overlapAt(pose: Pose): number {
    const { body } = this.#robot;
    const { bodies, walls } = this.#bridge.arena;
    const [place, gap] = [new Figure(body.shape, pose), new Gap()];
    let deepest = 0;
    for (const other of bodies)
      if (other !== body && measureGap(place, other, -deepest, gap)) deepest = -gap.size;
    for (const wall of walls) if (measureGapToWall(place, wall, -deepest, gap)) deepest = -gap.size;
    return deepest;
  }

  /** Among thousands of bodies, two maps or a map and a route are too much for one turn of the loop. */
  *#mapInOwnTick(): Generator<Wheels, FloorMap> {
    yield AT_REST;
    const map = this.#map();
    yield AT_REST;
    return map;
  }

  #map(): FloorMap {
    return new FloorMap(this.#bridge.arena, this.#robot.body, this.#bridge.options.margin);
  }

  #describe(body: Body): string {
    if (body instanceof Robot) return body.name;
    const { world, arena } = this.#bridge;
    const found = world.bodies.find(({ index }) => arena.passiveBodies.get(index) === body);
    return found?.name === undefined ? `a ${found?.type ?? 'train'}` : quote(found.name);
  }
}

/** Whether a robot's place is known. Without a camera its wheels' word must do, however far they have rolled. */
export function isLocated({ physical }: BridgeRobot): boolean {
  return !physical || (!physical.twin.poseUncertain && (!physical.camera || physical.fixTime > -Infinity));
}
