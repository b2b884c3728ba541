import { Arena } from '../../src/arena/arena.js';
import { STEP } from '../../src/arena/body.js';
import { distanceFromProximity } from '../../src/arena/sensors/proximity.js';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { toDegrees } from '../../src/geometry/pose.js';
import { Random } from '../../src/support/random.js';
import { loadWorld } from '../../src/world/load.js';

const STEPS_PER_READING = 3;

export const VIRTUAL = { delay: 0, lag: 0 };
/** Seconds before a command reaches the motors, and their time constant. */
export const SLUGGISH = { delay: 0.1, lag: 0.1 };

/** A shipped world in simulated time, with noise, and a controller on each robot that `drives` picks. */
export class Simulation {
  constructor(worldName, createController, { seed, motors = VIRTUAL, drives = () => true }) {
    this.arena = new Arena(loadWorld(worldName).world, { seed, noise: true });
    this.sensors = new Sensors(this.arena);
    const random = new Random(seed);
    this.motors = motors;
    this.drivers = this.arena.robots.filter(drives).map((robot) => ({
      robot,
      controller: createController(() => random.uniform()),
      command: [0, 0],
      underWay: Array.from({ length: Math.round(motors.delay / STEP) }, () => [0, 0]),
    }));
  }

  /** Runs until `isDone`, which is asked after each step, or for this long. Says whether it was done. */
  run(seconds, isDone = () => false) {
    const response = STEP / (STEP + this.motors.lag);
    for (let step = 0; step < seconds / STEP; step++) {
      for (const driver of this.drivers) {
        const { robot, underWay } = driver;
        if (step % STEPS_PER_READING === 0) driver.command = driver.controller(this.#read(robot));
        underWay.push(driver.command);
        const [left, right] = underWay.shift();
        robot.leftSpeed += (left - robot.leftSpeed) * response;
        robot.rightSpeed += (right - robot.rightSpeed) * response;
      }
      this.arena.step();
      if (isDone()) return true;
    }
    return false;
  }

  get allAtRest() {
    return this.drivers.every(({ command }) => command[0] === 0 && command[1] === 0);
  }

  #read(robot) {
    const values = this.sensors.proximity(robot);
    return {
      pos: [robot.x, robot.y],
      angle: toDegrees(robot.angle),
      proximitySensorValues: values,
      proximitySensorDistances: values.map((value) => distanceFromProximity(robot.model.proximity, value)),
      groundSensorValues: this.sensors.ground(robot),
    };
  }
}
