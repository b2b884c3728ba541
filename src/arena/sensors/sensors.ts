import { Random } from '../../support/random.js';
import type { Rgba } from '../../support/color.js';
import type { Arena } from '../arena.js';
import type { ProximityModel } from '../../robots/model.js';
import type { Robot } from '../robot.js';
import { readBumpers } from './bumpers.js';
import { readCamera } from './camera.js';
import { GroundSensors } from './ground.js';
import { ProximitySensors } from './proximity.js';

/**
 * Works out what a robot senses, only when asked. Each method gives no values for a robot that lacks
 * the sensor, and a caller in a hurry can pass in a list to be filled.
 */
export class Sensors {
  readonly #proximity = new Map<ProximityModel, ProximitySensors>();
  readonly #ground: GroundSensors;
  readonly #proximityNoise: Random | undefined;
  readonly #groundNoise: Random | undefined;
  readonly #bumperNoise: Random | undefined;

  constructor(readonly arena: Arena) {
    for (const { model } of arena.robots) {
      const { proximity } = model;
      if (proximity && !this.#proximity.has(proximity))
        this.#proximity.set(proximity, new ProximitySensors(arena, proximity));
    }
    this.#ground = new GroundSensors(arena.world);
    const { noise, seed } = arena.options;
    this.#proximityNoise = noise ? new Random(seed, 'proximity') : undefined;
    this.#groundNoise = noise ? new Random(seed, 'ground') : undefined;
    this.#bumperNoise = noise ? new Random(seed, 'bumpers') : undefined;
  }

  proximity(robot: Robot, values: number[] = []): number[] {
    return this.#readProximity(robot, true, values);
  }

  /** As a program on the robot gets them: exactly 0 where nothing is in range, and otherwise the same. */
  proximityOnBoard(robot: Robot, values: number[] = []): number[] {
    return this.#readProximity(robot, false, values);
  }

  ground(robot: Robot, values: number[] = []): number[] {
    const sensors = robot.model.groundSensors;
    if (sensors) this.#ground.read(robot, sensors, this.#noise(robot, this.#groundNoise), values);
    return values;
  }

  bumpers(robot: Robot): number[] {
    const model = robot.model.bumpers;
    return model ? readBumpers(this.arena, robot, model.height, this.#noise(robot, this.#bumperNoise)) : [];
  }

  camera(robot: Robot): Rgba[] {
    return readCamera(this.arena, robot);
  }

  #readProximity(robot: Robot, noiseOutOfRange: boolean, values: number[]): number[] {
    const model = robot.model.proximity;
    const noise = this.#noise(robot, this.#proximityNoise);
    if (model) this.#proximity.get(model)?.read(robot, noise, noiseOutOfRange, values);
    return values;
  }

  /** Noise depends on the seed, the robot and the step alone, so reading a sensor never changes a run. */
  #noise(robot: Robot, random: Random | undefined): Random | undefined {
    random?.jumpTo(robot.key, this.arena.steps);
    return random;
  }
}
