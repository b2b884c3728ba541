import { EventEmitter } from 'node:events';
import type { Body } from '../../arena/body.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { CameraDelay } from '../../bridge/physical/camera-delay.js';
import type { PhysicalRobot } from '../../bridge/physical/physical.js';
import { distanceBetween, type Point, type Pose, wrapAngle } from '../../geometry/pose.js';
import { messageOf } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { type CarriedMarker, isOnTableMarker, type MarkerPlan } from '../plan.js';
import type { Sighting } from '../sighting.js';
import type { Expectations } from '../tracker.js';
import type { World } from '../../world/world.js';

/** Centimetres that some part of a body must move for it to follow. Less is noise, and would jiggle what leans on it. */
const LEAST_BODY_MOVE = 0.15;
/** Centimetres. A body that seems to have jumped further must be seen there twice. */
const LONGEST_BODY_STEP = 5;

/** A physical robot or a marked body, with its marker. */
export interface Carrier {
  readonly marker: CarriedMarker;
  readonly body: Body;
  readonly physical?: PhysicalRobot;
}

/** What carries a marker in the running arena, and how sightings move it. */
export class Carriers extends EventEmitter<{ plan: [MarkerPlan] }> {
  plan: MarkerPlan;
  /** By marker: where each body was put last, and where it was seen last. They outlive a reset, as the objects do. */
  readonly #bodyPoses = new Map<number, Pose>();
  readonly #bodySightings = new Map<number, Pose>();

  constructor(
    readonly bridge: Bridge,
    readonly planFor: (world: World) => MarkerPlan,
    readonly delay: CameraDelay,
  ) {
    super();
    this.plan = planFor(bridge.world);
    this.watchRobots();
    this.#takeOverBodies();
    bridge.on('restart', () => this.#takeOverBodies());
    bridge.on('world', () => {
      this.#planAgain();
      this.watchRobots();
      this.#takeOverBodies();
    });
  }

  get followed(): Carrier[] {
    const { robots, world, arena } = this.bridge;
    const real = new Map(robots.flatMap((robot) => (robot.physical ? [[robot.name, robot]] : [])));
    return this.plan.carried.flatMap((marker): Carrier | [] => {
      if (marker.role === 'robot') {
        const robot = real.get(marker.name);
        return robot ? { marker, body: robot.body, physical: robot.physical } : [];
      }
      const index = world.bodies.find((body) => body.marker === marker.id)?.index;
      const body = index === undefined ? undefined : arena.passiveBodies.get(index);
      return body ? { marker, body } : [];
    });
  }

  /** Tells every real robot with a marker that a camera watches it. It then waits to be seen before it drives. */
  watchRobots(): void {
    const isOnPrint = (point: Point, reach: number): boolean => isOnTableMarker(this.plan, point, reach);
    for (const { physical } of this.followed)
      if (physical) physical.camera ??= { delay: this.delay, isOnPrint };
  }

  expectations(): Expectations {
    return new Map(this.followed.map(({ marker, body }) => [marker.id, body.pose]));
  }

  /** Takes what one frame shows. */
  see(sightings: readonly Sighting[], arrivedAt: number): void {
    const poses = new Map(sightings.map(({ id, pose }) => [id, pose]));
    for (const { marker, body, physical } of this.followed) {
      const pose = poses.get(marker.id);
      if (!pose) continue;
      if (physical) physical.sight({ pose, arrivedAt });
      else this.#moveBody(marker.id, body, pose);
    }
  }

  #moveBody(id: number, body: Body, pose: Pose): void {
    const before = this.#bodySightings.get(id) ?? body;
    this.#bodySightings.set(id, pose);
    if (distanceBetween(before, pose) > LONGEST_BODY_STEP) return;
    const swing = Math.abs(wrapAngle(pose.angle - body.angle)) * body.shape.radius;
    if (Math.max(distanceBetween(body, pose), swing) < LEAST_BODY_MOVE) return;
    this.#bodyPoses.set(id, pose);
    this.bridge.arena.place(body, pose);
  }

  /** Only its real object moves a marked body. */
  #takeOverBodies(): void {
    for (const { marker, body, physical } of this.followed) {
      if (physical) continue;
      body.mobility = 'guided';
      body.halt();
      this.bridge.arena.place(body, this.#bodyPoses.get(marker.id) ?? body.pose);
    }
  }

  /** A real robot keeps the marker that is stuck on it, although another world may number the robots otherwise. */
  #planAgain(): void {
    const { world, options } = this.bridge;
    const worn = this.followed.flatMap(({ marker, physical }) => (physical ? [marker] : []));
    try {
      const plan = this.planFor(world);
      const isFor = (marker: CarriedMarker, name: string): boolean =>
        marker.role === 'robot' && marker.name === name;
      const kept = worn.filter(
        ({ id, name }) => plan.carried.find((marker) => isFor(marker, name))?.id !== id,
      );
      for (const { id, name } of kept) {
        options.log.warn(
          `${quote(name)} keeps marker ${id} for now, but this world gives it another from the next start on. ` +
            'Print the markers again, or fix its number in a --markers file.',
        );
      }
      const others = plan.carried.filter(
        (marker) => !kept.some(({ id, name }) => id === marker.id || isFor(marker, name)),
      );
      this.plan = { ...plan, carried: [...kept, ...others] };
      this.emit('plan', this.plan);
    } catch (error) {
      options.log.error(`The camera keeps to the markers of the world before: ${messageOf(error)}`);
    }
  }
}
