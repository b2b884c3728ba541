import type { Pose } from '../geometry/pose.js';
import type { Figure } from '../geometry/shape.js';
import { limitWheels, turningPart, type Wheels, wheelsFrom } from '../geometry/wheels.js';
import { clamp } from '../support/numbers.js';
import { keyOf, type Random } from '../support/random.js';
import type { RobotDescription } from '../world/world.js';
import { Body, STEP } from './body.js';
import type { RobotModel } from '../robots/model.js';
import { kindOf } from '../robots/registry.js';
import type { Touchable } from './touches.js';

export class Robot extends Body {
  readonly name: string;
  /** Its name as a key to random numbers, so that they do not depend on which other robots there are. */
  readonly key: number;
  readonly model: RobotModel;
  /** What a virtual robot's wheels are asked for, in cm/s. The motors saturate. */
  leftSpeed = NaN;
  rightSpeed = NaN;
  /** Intensities from 0 to 1, in RobWorld's order. */
  readonly leds: number[];
  /** For a twin: where the real robot would come to rest if it were told to stop now. */
  stoppingPlace: Figure | undefined = undefined;
  /** Kept by `Touches`: how many contacts it has begun, and those that have not ended. */
  contactsBegun = 0;
  contacts: Touchable[] = [];
  /** Where its latest step began, and the centimetres that it had travelled by then. */
  #fromX = NaN;
  #fromY = NaN;
  #distance = NaN;
  /** What the latest draw of motor noise makes of each wheel's speed. */
  protected leftNoise = 1;
  protected rightNoise = 1;

  constructor({ type, name, pose }: RobotDescription) {
    const { model } = kindOf(type);
    super({ ...model, pose });
    this.name = name;
    this.key = keyOf(name);
    this.model = model;
    // Only now, so that V8 has made room for fractions.
    this.leftSpeed = this.rightSpeed = this.distance = 0;
    this.coasts = false;
    this.sight = model.shape.radius + (model.proximity?.range ?? 0);
    this.leds = new Array<number>(model.ledCount).fill(0);
  }

  /** The forward speed that its wheels strive for. */
  get driveSpeed(): number {
    const { topSpeed } = this.model;
    return (clamp(this.leftSpeed, -topSpeed, topSpeed) + clamp(this.rightSpeed, -topSpeed, topSpeed)) / 2;
  }

  /** Centimetres that its position has travelled, pushes included. Turning on the spot adds none. */
  get distance(): number {
    return this.#distance + Math.sqrt((this.x - this.#fromX) ** 2 + (this.y - this.#fromY) ** 2);
  }

  /** A twin only ever jumps, so whoever reads its wheels adds to this. */
  set distance(centimetres: number) {
    this.#distance = centimetres;
    this.#fromX = this.x;
    this.#fromY = this.y;
  }

  /** What a virtual robot's wheels do: as they are told, unless a contact in this step held it back or pushed it on. */
  wheelSpeeds(step: number): Wheels {
    const { freeSpeeds } = this;
    if (this.touchedAt !== step || step === 0) return freeSpeeds;
    const forward = ((this.x - this.#fromX) * this.cos + (this.y - this.#fromY) * this.sin) / STEP;
    return limitWheels(wheelsFrom(forward, turningPart(freeSpeeds)), this.model.topSpeed);
  }

  /** What its wheels do while it touches nothing. */
  protected get freeSpeeds(): Wheels {
    return limitWheels({ left: this.leftSpeed, right: this.rightSpeed }, this.model.topSpeed);
  }

  override jumpTo(pose: Pose): void {
    const { distance } = this;
    super.jumpTo(pose);
    this.distance = distance;
  }

  /** LEDs beyond a short list keep their value. */
  setLeds(intensities: readonly number[]): void {
    intensities.slice(0, this.leds.length).forEach((value, index) => (this.leds[index] = clamp(value, 0, 1)));
    this.color = (this.leds[0] && this.model.litColor) || this.model.color;
  }

  drawMotorNoise(random: Random, step: number): void {
    const { motorNoise } = this.model;
    random.jumpTo(this.key, step);
    this.leftNoise = random.uniform(1 - motorNoise, 1 + motorNoise);
    this.rightNoise = random.uniform(1 - motorNoise, 1 + motorNoise);
  }

  override advance(): boolean {
    const { topSpeed, axle } = this.model;
    const left = clamp(this.leftSpeed * this.leftNoise, -topSpeed, topSpeed);
    const right = clamp(this.rightSpeed * this.rightNoise, -topSpeed, topSpeed);
    return this.roll(left, right, axle);
  }

  /** The wheels set the velocity afresh each step, so a robot never bounces and no contact turns it. */
  protected roll(left: number, right: number, axle: number): boolean {
    this.#distance = this.distance;
    this.#fromX = this.x;
    this.#fromY = this.y;
    const speed = (left + right) / 2;
    this.spin = (right - left) / axle;

    // Along the heading at mid-step. Half a step's turn is so small that two terms of the series do.
    const halfTurn = (this.spin * STEP) / 2;
    const cosHalfTurn = 1 - halfTurn ** 2 / 2;
    this.velocityX = speed * (this.cos * cosHalfTurn - this.sin * halfTurn);
    this.velocityY = speed * (this.sin * cosHalfTurn + this.cos * halfTurn);
    this.x += this.velocityX * STEP;
    this.y += this.velocityY * STEP;
    if (this.spin !== 0) this.turnTo(this.angle + this.spin * STEP);
    return left !== 0 || right !== 0;
  }
}
