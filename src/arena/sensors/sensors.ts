import { Random } from '../../support/random.js';
import type { Rgba } from '../../support/color.js';
import type { Arena } from '../arena.js';
import type { ProximityModel } from '../../robots/model.js';
import { RealisticRobot } from '../realistic-robot.js';
import type { Robot } from '../robot.js';
import { readBumpers } from './bumpers.js';
import { readCamera } from './camera.js';
import { GroundSensors } from './ground.js';
import { HeldReadings } from './held-readings.js';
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
  readonly #held: { readonly proximity: HeldReadings; readonly ground: HeldReadings } | undefined;

  constructor(readonly arena: Arena) {
    const periods = new Map<Robot, number>();
    for (const robot of arena.robots) {
      const { proximity } = robot.model;
      if (robot instanceof RealisticRobot && robot.realistic.sensorPeriod)
        periods.set(robot, robot.realistic.sensorPeriod);
      if (proximity && !this.#proximity.has(proximity))
        this.#proximity.set(proximity, new ProximitySensors(arena, proximity));
    }
    this.#ground = new GroundSensors(arena.world);
    const { noise, seed } = arena.options;
    this.#proximityNoise = noise ? new Random(seed, 'proximity') : undefined;
    this.#groundNoise = noise ? new Random(seed, 'ground') : undefined;
    this.#bumperNoise = noise ? new Random(seed, 'bumpers') : undefined;
    if (periods.size === 0) return;
    this.#held = {
      proximity: new HeldReadings(arena, periods, (robot, values) => this.proximityOnBoard(robot, values)),
      ground: new HeldReadings(arena, periods, (robot, values) => this.groundOnBoard(robot, values)),
    };
  }

  proximity(robot: Robot, values: number[] = []): number[] {
    if (this.#held && robot instanceof RealisticRobot) return this.#held.proximity.of(robot, values);
    return this.#readProximity(robot, true, values);
  }

  /** For a program, whose firmware does the holding: always fresh, and exactly 0 where nothing is in range. */
  proximityOnBoard(robot: Robot, values: number[] = []): number[] {
    return this.#readProximity(robot, false, values);
  }

  ground(robot: Robot, values: number[] = []): number[] {
    return this.#held ? this.#held.ground.of(robot, values) : this.groundOnBoard(robot, values);
  }

  groundOnBoard(robot: Robot, values: number[] = []): number[] {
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
    const sensors = model && this.#proximity.get(model);
    if (robot instanceof RealisticRobot && robot.realistic.proximity)
      sensors?.readRealistic(robot, robot.realistic.proximity, noise, values);
    else sensors?.read(robot, noise, noiseOutOfRange, values);
    return values;
  }

  /** Noise depends on the seed, the robot and the step alone, so reading a sensor never changes a run. */
  #noise(robot: Robot, random: Random | undefined): Random | undefined {
    random?.jumpTo(robot.key, this.arena.steps);
    return random;
  }
}
