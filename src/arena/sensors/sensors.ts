import { Random } from '../../support/random.js';
import type { Rgba } from '../../support/color.js';
import type { Arena } from '../arena.js';
import type { ProximityModel } from '../../robots/model.js';
import type { Robot } from '../robot.js';
import { readBumpers } from './bumpers.js';
import { readCamera } from './camera.js';
import { GroundSensors } from './ground.js';
import { ProximitySensors } from './proximity.js';

const NOISE_STREAMS = { proximity: 0, ground: 1, bumpers: 2, count: 3 };

/**
 * Works out what a robot senses, only when asked. Each method gives no values for a robot that lacks
 * the sensor, and a caller in a hurry can pass in a list to be filled.
 */
export class Sensors {
  readonly #proximity = new Map<ProximityModel, ProximitySensors>();
  readonly #ground: GroundSensors;
  readonly #random: Random | undefined;

  constructor(readonly arena: Arena) {
    for (const { model } of arena.robots) {
      const { proximity } = model;
      if (proximity && !this.#proximity.has(proximity))
        this.#proximity.set(proximity, new ProximitySensors(arena, proximity));
    }
    this.#ground = new GroundSensors(arena.world);
    this.#random = arena.options.noise ? new Random(arena.options.seed) : undefined;
  }

  proximity(robot: Robot, values: number[] = []): number[] {
    const model = robot.model.proximity;
    if (model) this.#proximity.get(model)?.read(robot, this.#noise(robot, NOISE_STREAMS.proximity), values);
    return values;
  }

  ground(robot: Robot, values: number[] = []): number[] {
    const sensors = robot.model.groundSensors;
    if (sensors) this.#ground.read(robot, sensors, this.#noise(robot, NOISE_STREAMS.ground), values);
    return values;
  }

  bumpers(robot: Robot): number[] {
    const model = robot.model.bumpers;
    return model
      ? readBumpers(this.arena, robot, model.height, this.#noise(robot, NOISE_STREAMS.bumpers))
      : [];
  }

  camera(robot: Robot): Rgba[] {
    return readCamera(this.arena, robot);
  }

  /** Noise depends on the seed, the robot and the step alone, so reading a sensor never changes a run. */
  #noise(robot: Robot, stream: number): Random | undefined {
    this.#random?.jumpTo(robot.id * NOISE_STREAMS.count + stream, this.arena.steps);
    return this.#random;
  }
}
