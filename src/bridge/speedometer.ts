import { STEP } from '../arena/body.js';
import type { Robot } from '../arena/robot.js';
import { limitWheels, turningPart, type Wheels, wheelsFrom } from '../geometry/wheels.js';

/** What a virtual robot's wheels do: as they are told, unless a contact holds the robot back or pushes it on. */
export class Speedometer {
  #x = 0;
  #y = 0;
  /** In cm/s, while it touches something. */
  #forward: number | undefined;

  /** Comes after each step of the arena. */
  follow({ x, y, cos, sin, touchedAt }: Robot, step: number): void {
    const isTouching = touchedAt === step && step > 1;
    this.#forward = isTouching ? ((x - this.#x) * cos + (y - this.#y) * sin) / STEP : undefined;
    this.#x = x;
    this.#y = y;
  }

  read({ leftSpeed, rightSpeed, model }: Robot): Wheels {
    const told = limitWheels({ left: leftSpeed, right: rightSpeed }, model.topSpeed);
    if (this.#forward === undefined) return told;
    return limitWheels(wheelsFrom(this.#forward, turningPart(told)), model.topSpeed);
  }
}
