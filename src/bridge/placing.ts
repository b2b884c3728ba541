import { Arena } from '../arena/arena.js';
import type { Body } from '../arena/body.js';
import { distanceBetween, type Pose } from '../geometry/pose.js';
import type { Device } from '../devices/device.js';
import { Refusal } from '../support/errors.js';
import type { World } from '../world/world.js';
import { OLDEST_FIX } from './physical/odometry.js';
import type { PhysicalRobot } from './physical/physical.js';
import type { BridgeRobot } from './robot.js';
import type { BridgeOptions, SavedPose } from './settings.js';
import type { Ignored } from './source.js';
import type { StallWatch } from './stall-watch.js';

/** Centimetres by which a fix may move a twin and be only a correction: one in a tracker's stream, and one by itself. */
const CORRECTION = { tracked: 10, lone: 1 };
/** Centimetres. A lone fix that moves a twin further is taken to come from a person. */
const BY_HAND = 5;
/** Seconds between a tracker's fixes, at most. */
const TRACKER_PAUSE = 2;

export interface PlacingHost {
  emit(event: 'placed', name: string): unknown;
  readonly options: BridgeOptions;
  readonly arena: Arena;
  readonly stalls: StallWatch;
}

/** Puts virtual things where they are asked for, and twins where their robots are said or assumed to be. */
export class Placing {
  readonly #host: PlacingHost;
  readonly #startedAt: number;
  readonly #startMarks = new WeakMap<World, ReadonlyMap<string, Pose>>();
  #savedPoses: readonly SavedPose[];

  constructor(host: PlacingHost) {
    this.#host = host;
    this.#startedAt = host.options.clock.now();
    this.#savedPoses = host.options.savedPoses ?? [];
  }

  /** Makes a robot physical, with its twin where the last run left it, or else on its start mark. */
  bind(robot: BridgeRobot, device: Device): PhysicalRobot {
    const { arena, options } = this.#host;
    const saved = this.#takeSavedPose(robot, device);
    arena.settle();
    arena.place(robot.body, saved?.pose ?? this.startMarkOf(robot));
    const physical = robot.bind(device);
    if (saved) physical.poseFrom = 'last run';
    if (saved?.isUncertain) physical.twin.doubt(options.clock.now());
    return physical;
  }

  /** They tell of the table as it was laid out at the start. */
  forgetSavedPoses(): void {
    this.#savedPoses = [];
  }

  placeRobot(robot: BridgeRobot, pose: Pose, age: number, byHand: boolean): Ignored | undefined {
    this.#checkInside(pose);
    this.#checkFresh([robot]);
    if (age > OLDEST_FIX)
      throw new Refusal(`The age is ${age}, but a fix may be at most ${OLDEST_FIX} seconds old.`);
    const { physical } = robot;
    if (physical && this.#host.options.clock.now() - age < physical.fixTime)
      return { ignored: 'A newer fix is in use.' };
    this.#move(robot, pose, age, 'fix', byHand);
    return undefined;
  }

  placeOnMarks(robots: readonly BridgeRobot[]): void {
    this.#checkFresh(robots);
    for (const robot of robots) this.#move(robot, this.startMarkOf(robot), 0, 'placed', true);
  }

  placeBody(body: Body, index: number, pose: Pose): void {
    if (body.mobility === 'guided' && body.mass < Infinity)
      throw new Refusal(`Body ${index} follows its marker. Move the real object.`, 'conflict');
    if (body.mobility !== 'free')
      throw new Refusal(`Body ${index} is fixed. Give it a mass to make it movable.`, 'conflict');
    this.#checkInside(pose);
    this.#putDown(body, pose);
    this.#host.emit('placed', 'A body');
  }

  #move(robot: BridgeRobot, pose: Pose, age: number, source: 'fix' | 'placed', byHand: boolean): void {
    const { name, body, physical } = robot;
    const before = body.pose;
    const isTracked =
      physical?.poseFrom === 'fix' && this.#host.options.clock.now() - physical.fixedAt < TRACKER_PAUSE;
    if (physical && (byHand || (!isTracked && age === 0 && distanceBetween(body, pose) > BY_HAND)))
      robot.haltForPlacing();
    if (physical) physical.fix(pose, age, source);
    else this.#putDown(body, pose);
    if (!physical || byHand || distanceBetween(before, body) > CORRECTION[isTracked ? 'tracked' : 'lone'])
      this.#host.emit('placed', name);
  }

  /** A saved pose serves once: a robot that gets a device again has moved since. */
  #takeSavedPose({ name }: BridgeRobot, { spec }: Device): SavedPose | undefined {
    const saved = this.#savedPoses.find(({ robot }) => robot === name);
    this.#savedPoses = this.#savedPoses.filter((other) => other !== saved);
    const waited = this.#host.options.clock.now() - this.#startedAt;
    return saved?.device === spec.label && waited <= saved.secondsLeft ? saved : undefined;
  }

  startMarkOf({ name, body }: BridgeRobot): Pose {
    const { world } = this.#host.arena;
    const marks = this.#startMarks.get(world) ?? this.noteStartMarks(settledArenaOf(world));
    return marks.get(name) ?? body.pose;
  }

  /** Robots start where they stand in an arena that has just settled: off its edge, and out of other things. */
  noteStartMarks({ world, robots }: Arena): ReadonlyMap<string, Pose> {
    const marks = new Map(robots.map(({ name, pose }) => [name, pose]));
    this.#startMarks.set(world, marks);
    return marks;
  }

  #checkFresh(robots: readonly BridgeRobot[]): void {
    if (this.#host.stalls.requestsAreStale && robots.some(({ physical }) => physical))
      throw new Refusal('robobridge was stalled, so this pose may be old. Send a new one.', 'conflict');
  }

  #checkInside({ x, y }: Pose): void {
    const { width, height } = this.#host.arena.world;
    if (x >= 0 && x <= width && y >= 0 && y <= height) return;
    throw new Refusal(
      `The position ${x}, ${y} is outside the arena of ${width} x ${height} cm. Give centimetres from its lower left corner.`,
    );
  }

  #putDown(body: Body, pose: Pose): void {
    const { arena } = this.#host;
    body.halt();
    arena.place(body, pose);
    arena.settle();
  }
}

function settledArenaOf(world: World): Arena {
  const arena = new Arena(world, { seed: 0, noise: false });
  arena.settle();
  return arena;
}
