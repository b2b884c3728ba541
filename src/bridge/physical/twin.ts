import type { Arena } from '../../arena/arena.js';
import type { Robot } from '../../arena/robot.js';
import type { Sample } from '../../robots/devices/driver.js';
import type { Profile } from '../../robots/devices/profile.js';
import type { Pose } from '../../geometry/pose.js';
import { Figure } from '../../geometry/shape.js';
import {
  addWheels,
  AT_REST,
  fasterWheel,
  forwardPart,
  isAtRest,
  roll,
  scaleWheels,
  type Wheels,
} from '../../geometry/wheels.js';
import { PoseTrack } from './pose-track.js';
import { SentSpeeds } from './sent-speeds.js';

/** Seconds over which travel is averaged into a speed, since replies come unevenly. */
const SPEED_SMOOTHING = 0.1;
/** Centimetres. A robot with less than this left to roll is standing. */
const STANDING = 0.05;

/** A real robot's body in the arena. Only measured travel and pose fixes move it. */
export class Twin {
  readonly sent = new SentSpeeds();
  readonly track: PoseTrack;
  /** Measured, in cm/s. */
  speed: Wheels = AT_REST;
  /** Centimetres that the newest sample moved it in one jump. */
  stride = 0;
  /** Whether it was moving when the link went, until the link is back. */
  leftMoving = false;
  /** When it last moved by an unknown amount. */
  #lostTrackAt = -Infinity;
  #axle: number;
  #arena: Arena;
  #body: Robot;
  /** What was sent up to this time had reached the robot when it took its newest sample. */
  #sampledAt: number;

  constructor(arena: Arena, body: Robot, now: number) {
    this.track = new PoseTrack(body.pose, now);
    this.#axle = body.model.axle;
    this.#sampledAt = now;
    this.#arena = arena;
    this.#body = body;
    this.inhabit(arena, body);
  }

  get arena(): Arena {
    return this.#arena;
  }

  get body(): Robot {
    return this.#body;
  }

  get axle(): number {
    return this.#axle;
  }

  get poseUncertain(): boolean {
    return this.#lostTrackAt > this.track.fixTime || (this.leftMoving && !this.track.fixIsNewer);
  }

  /** Takes over this body, and brings it to the real robot's pose. */
  inhabit(arena: Arena, body: Robot): void {
    this.#arena = arena;
    this.#body = body;
    body.mobility = 'guided';
    body.leftSpeed = body.rightSpeed = 0;
    body.halt();
    this.#place();
  }

  follow({ travel, roundTrip }: Sample, now: number): void {
    const sampledAt = Math.max(this.#sampledAt, now - roundTrip);
    const elapsed = sampledAt - this.#sampledAt;
    const arcs = isAtRest(travel) ? [] : this.sent.split(travel, this.#sampledAt, sampledAt);
    this.#sampledAt = sampledAt;
    this.track.roll(arcs, this.#axle, now - roundTrip / 2);
    this.stride = Math.abs(forwardPart(travel));
    this.#body.distance += this.stride;
    if (arcs.length > 0) this.#place();

    const recent = addWheels(scaleWheels(this.speed, SPEED_SMOOTHING), travel);
    const standing = arcs.length === 0 && !this.#isMoving(now);
    this.#setSpeed(standing ? AT_REST : scaleWheels(recent, 1 / (SPEED_SMOOTHING + elapsed)));
  }

  /** Says whether the fix was taken. */
  fix(pose: Pose, time: number): boolean {
    if (!this.track.fix(pose, time)) return false;
    this.#place();
    return true;
  }

  loseLink(now: number): void {
    this.leftMoving ||= this.#isMoving(now);
    this.sent.add(now, AT_REST);
    this.#setSpeed(AT_REST);
  }

  regainLink({ axle, motorLag }: Profile, missedTravel: Wheels | undefined, now: number): void {
    this.#axle = axle;
    this.sent.motorLag = motorLag;
    // Someone who has put the robot somewhere in the meantime knows better than its wheels.
    const wasPlaced = this.track.fixIsNewer;
    if (this.leftMoving && !missedTravel && !wasPlaced) this.#lostTrackAt = now;
    this.leftMoving = false;
    this.#sampledAt = now;
    this.track.roll(missedTravel && !wasPlaced ? [missedTravel] : [], axle, now);
    this.#place();
  }

  /** It may be somewhere else, until a fix says where. */
  doubt(now: number): void {
    this.#lostTrackAt = now;
  }

  loseTravel(now: number): void {
    if (this.#isMoving(now)) this.#lostTrackAt = now;
  }

  /** Where the real robot would come to rest if it were told to stop now: past its link's delay and its lag. */
  foresee(now: number): Figure {
    const body = this.#body;
    // A fix already holds the travel up to its own time.
    const travel = this.sent.travelToRest(this.#sampledAt + this.track.fixLead, now);
    const place = roll(body, travel, this.#axle);
    return (body.stoppingPlace ??= new Figure(body.shape)).moveTo(place);
  }

  #isMoving(now: number): boolean {
    return (
      !isAtRest(this.sent.current) || fasterWheel(this.sent.travelToRest(this.#sampledAt, now)) > STANDING
    );
  }

  #place(): void {
    this.#arena.place(this.#body, this.track.pose);
    this.#body.stoppingPlace ??= new Figure(this.#body.shape, this.#body);
  }

  /** What the twin bumps takes its speed from this, so the jump of a fix launches nothing. */
  #setSpeed(speed: Wheels): void {
    const body = this.#body;
    this.speed = speed;
    body.velocityX = forwardPart(speed) * body.cos;
    body.velocityY = forwardPart(speed) * body.sin;
    body.spin = (speed.right - speed.left) / this.#axle;
  }
}
