import { EventEmitter } from 'node:events';
import { Arena } from '../arena/arena.js';
import { type Body, STEP } from '../arena/body.js';
import { Sensors } from '../arena/sensors/sensors.js';
import type { Device } from '../robots/devices/device.js';
import type { Pose } from '../geometry/pose.js';
import type { Cancel } from '../support/clock.js';
import { InputError, Refusal } from '../support/errors.js';
import { round } from '../support/numbers.js';
import { pace } from '../support/pacer.js';
import { didYouMean, quote } from '../support/text.js';
import type { World } from '../world/world.js';
import type { Controller, Lease } from './control.js';
import { describeBody, describeRobot } from './describe.js';
import { Journal } from './journal.js';
import type { PhysicalRobot } from './physical/physical.js';
import { OLDEST_FIX } from './physical/pose-track.js';
import type { HaltReason } from './reasons.js';
import { BridgeRobot, type RobotHost } from './robot.js';
import type { BridgeOptions } from './settings.js';
import type { ArenaControls, SourceEvents, StateSource, Statistics } from './source.js';
import type { ArenaState, CameraImage, RobotReadings } from './state.js';

/** The arena in real time, with its robots, their controllers and the emergency stop. */
export class Bridge extends EventEmitter<SourceEvents> implements StateSource, ArenaControls, RobotHost {
  robots: readonly BridgeRobot[] = [];
  stopped = false;
  readonly journal: Journal;

  #sensors: Sensors;
  #robotsByName = new Map<string, BridgeRobot>();
  readonly #counts = { steps: 0, stepSeconds: 0, overruns: 0, lostSeconds: 0 };

  constructor(
    world: World,
    readonly options: BridgeOptions,
  ) {
    super();
    this.journal = new Journal(options, (event) => this.emit('event', { time: this.time, ...event }));
    this.#sensors = new Sensors(new Arena(world, options));
    this.#populate();
  }

  get sensors(): Sensors {
    return this.#sensors;
  }

  get arena(): Arena {
    return this.#sensors.arena;
  }

  get world(): World {
    return this.arena.world;
  }

  /** It runs on through a reload. */
  get time(): number {
    return round(this.#counts.steps * STEP, 6);
  }

  /** Keeps to the clock until the function that comes back is called. */
  run(): Cancel {
    const { clock, log } = this.options;
    return pace(clock, {
      period: STEP,
      step: () => this.step(),
      caughtUp: () => this.tick(),
      fellBehind: (seconds) => {
        this.#counts.lostSeconds += seconds;
        log.warn(
          'The arena cannot keep up with the clock and has skipped some time. Use fewer robots, or free the machine.',
        );
        for (const robot of this.robots) if (robot.physical) robot.halt('control loop stalled');
      },
    });
  }

  step(): void {
    const began = this.options.clock.now();
    this.arena.step();
    for (const robot of this.robots) robot.speedometer.follow(robot.body, this.arena.steps);
    this.emit('step');
    const seconds = this.options.clock.now() - began;
    this.#counts.steps++;
    this.#counts.stepSeconds += seconds;
    if (seconds > STEP) this.#counts.overruns++;
  }

  /** The safety rules come before the devices' heartbeats, which follow the event. */
  tick(): void {
    const now = this.options.clock.now();
    for (const robot of this.robots) robot.tick(now);
    this.emit('tick');
  }

  robot(name: string): BridgeRobot {
    const robot = this.#robotsByName.get(name);
    if (robot) return robot;
    const hint = didYouMean(name, this.#robotsByName.keys()) || ' Use a name from the world file.';
    throw new Refusal(`There is no robot ${quote(name)}.${hint}`, 'not-found');
  }

  bind(robot: BridgeRobot, device: Device): PhysicalRobot {
    // A robot that the world starts on its edge must be shifted in before it is nailed down.
    this.arena.settle();
    const physical = robot.bind(device);
    this.journal.followLink(robot.name, device);
    return physical;
  }

  /** Goes on in another world. Robots of the same name and type keep their controllers and devices. */
  load(world: World): void {
    const types = new Map(world.robots.map(({ name, type }) => [name, type]));
    const leaving = this.robots.filter(({ name, model }) => types.get(name) !== model.type);
    const bound = leaving.find(({ physical }) => physical);
    if (bound) {
      throw new InputError(
        `The new world lacks the physical ${bound.model.type} ${quote(bound.name)}. Put it back, or restart.`,
      );
    }
    const sensors = new Sensors(new Arena(world, this.options));
    this.haltAll('world reloaded');
    for (const robot of leaving) {
      robot.release('the world no longer has it');
      this.#robotsByName.delete(robot.name);
    }
    this.#sensors = sensors;
    this.#populate();
    this.emit('world');
  }

  haltAll(reason: HaltReason): void {
    for (const robot of this.robots) robot.halt(reason);
  }

  stop(): void {
    const wasStopped = this.stopped;
    this.stopped = true;
    this.haltAll('emergency stop');
    if (!wasStopped) this.journal.noteEmergencyStop();
  }

  resume(): void {
    if (!this.stopped) return;
    this.stopped = false;
    this.options.log.info('Resumed. Each robot waits for a new command.');
    this.journal.note({ kind: 'resume' });
  }

  reset(): void {
    this.haltAll('arena reset');
    this.arena.reset();
    this.journal.note({ kind: 'reset' });
  }

  mark(label: string): void {
    this.journal.note({ kind: 'mark', label });
  }

  take(robotName: string, controller: Controller): Lease {
    return this.robot(robotName).take(controller);
  }

  release(robotName: string): void {
    this.robot(robotName).release('it was released');
  }

  identify(robotName: string): void {
    this.robot(robotName).identify();
  }

  isPhysical(robotName: string): boolean {
    return this.robot(robotName).physical !== undefined;
  }

  placeRobot(robotName: string, pose: Pose, age: number): void {
    const { physical, body } = this.robot(robotName);
    if (age > OLDEST_FIX)
      throw new Refusal(`The age is ${age}, but a fix may be at most ${OLDEST_FIX} seconds old.`);
    if (physical) physical.fix(pose, age);
    else this.#putDown(body, pose);
  }

  placeBody(index: number, pose: Pose): void {
    const body = this.arena.passiveBodies.get(index);
    if (!body)
      throw new Refusal(`There is no body with the index ${index}. The state lists them.`, 'not-found');
    if (body.mobility !== 'free')
      throw new Refusal(`Body ${index} is fixed. Give it a mass to make it movable.`, 'conflict');
    this.#putDown(body, pose);
  }

  activate(index: number, nodeName: string): void {
    this.arena.activate(index, nodeName);
  }

  state(): ArenaState {
    const now = this.options.clock.now();
    const railways = this.world.railways?.length ? this.arena.railwayStates() : [];
    return {
      time: this.time,
      stopped: this.stopped,
      robots: this.robots.map((robot) => describeRobot(robot, now)),
      bodies: Array.from(this.arena.passiveBodies, ([index, body]) => describeBody(index, body)),
      ...(railways.length > 0 && { railways }),
    };
  }

  readings(robotName: string): RobotReadings {
    return this.robot(robotName).readings();
  }

  camera(robotName: string): CameraImage {
    return this.robot(robotName).camera();
  }

  statistics(): Statistics {
    return { ...this.#counts, safetyStops: this.journal.safetyStops };
  }

  #putDown(body: Body, pose: Pose): void {
    body.halt();
    this.arena.place(body, pose);
    this.arena.settle();
  }

  #populate(): void {
    this.robots = this.arena.robots.map((body) => {
      const known = this.#robotsByName.get(body.name);
      known?.inhabit(body);
      return known ?? new BridgeRobot(body, this);
    });
    this.#robotsByName = new Map(this.robots.map((robot) => [robot.name, robot]));
  }
}
