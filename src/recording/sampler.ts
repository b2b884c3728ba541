import type { StateSource } from '../bridge/source.js';
import type { ArenaEvent, RobotReadings } from '../bridge/state.js';
import { round } from '../support/numbers.js';
import type { Image } from '../world/image.js';
import { robotTopic, type Topic, TOPICS } from './format.js';
import { storeWorld } from './stored-world.js';

/** Commands are kept this much more finely than poses: in a small arena, one for each step. */
const COMMANDS_PER_SAMPLE = 5;
const ROUNDING = 1e-6;

export interface Entry {
  readonly topic: Topic;
  readonly time: number;
  /** Or an object whose `toJSON` makes it, outside the control loop. */
  readonly message: object;
  readonly image?: { readonly name: string; readonly pixels: Image };
}

/** Seconds between samples. Up to 1,000 robots, that makes at most 2,000 robot messages a second. */
function samplePeriod(robots: number): number {
  return robots <= 20 ? 0.05 : robots <= 200 ? 0.1 : 0.5;
}

/** Real sensors count in whole units, and a simulated reading's 17 digits only swell the file. */
function shorten({ world, real }: RobotReadings): RobotReadings {
  const short = (values: readonly number[]): number[] => values.map((value) => round(value, 2));
  return {
    world: { proximity: short(world.proximity), ground: short(world.ground), bumpers: short(world.bumpers) },
    real,
  };
}

/** Decides what is recorded, and when. It runs inside the control loop, so it only collects. */
export class Sampler {
  readonly #source: StateSource;
  readonly #profiles: () => Record<string, object>;
  readonly #recordedProfiles = new Map<string, string>();
  /** In order of time. A command is keyed by its robot, so that a newer one takes its place. */
  readonly #events = new Map<string | ArenaEvent, { event: ArenaEvent; replaced: number }>();
  #entries: Entry[] = [];
  #robotTopics = new Map<string, Topic>();
  #period = 0;
  #worlds = 0;
  #sampledAt = -Infinity;
  #eventsTakenAt = -Infinity;

  constructor(source: StateSource, profiles: () => Record<string, object>) {
    this.#source = source;
    this.#profiles = profiles;
  }

  noteWorld(): void {
    this.#takeEvents();
    const { world } = this.#source;
    const time = this.#time;
    const image = world.ground && { name: `ground-${this.#worlds + 1}.png`, pixels: world.ground };
    this.#entries.push({ topic: TOPICS.world, time, message: storeWorld(world, time, image?.name), image });
    this.#worlds++;
    this.#period = samplePeriod(world.robots.length);
    this.#robotTopics = new Map(world.robots.map(({ name }) => [name, robotTopic(name)]));
  }

  noteEvent(event: ArenaEvent): void {
    const key = event.kind === 'command' ? event.robot : event;
    const earlier = this.#events.get(key);
    this.#events.delete(key);
    this.#events.set(key, { event, replaced: earlier ? earlier.replaced + 1 : 0 });
  }

  tick(): void {
    if (this.hasBegun(this.#period, this.#sampledAt)) this.sample();
    else if (this.hasBegun(this.#period / COMMANDS_PER_SAMPLE, this.#eventsTakenAt)) this.#takeEvents();
  }

  /** The robots' messages, and then the arena's, which completes a sample. No moment is sampled twice. */
  sample(): void {
    this.#takeEvents();
    const time = this.#time;
    if (time === this.#sampledAt) return;
    this.#sampledAt = time;
    const { robots, ...arena } = this.#source.state();
    for (const robot of robots) {
      const topic = this.#robotTopics.get(robot.name) ?? robotTopic(robot.name);
      const readings = this.#source.readings(robot.name);
      this.#entries.push({ topic, time, message: { toJSON: () => ({ ...robot, ...shorten(readings) }) } });
    }
    this.#entries.push({ topic: TOPICS.arena, time, message: { ...arena, time, recording: undefined } });
  }

  /** Hands over what has been collected, with any profile that is new. */
  take(): Entry[] {
    this.#takeEvents();
    const time = this.#time;
    for (const [robot, profile] of Object.entries(this.#profiles())) {
      const text = JSON.stringify(profile);
      if (this.#recordedProfiles.get(robot) === text) continue;
      this.#recordedProfiles.set(robot, text);
      this.#entries.push({ topic: TOPICS.profiles, time, message: { time, robot, profile } });
    }
    const entries = this.#entries;
    this.#entries = [];
    return entries;
  }

  /** Whether a new period has begun since then. Periods count from 0, so a late tick shifts no others. */
  hasBegun(period: number, since: number): boolean {
    return Math.floor(this.#time / period + ROUNDING) > Math.floor(since / period + ROUNDING);
  }

  get #time(): number {
    return round(this.#source.time, 6);
  }

  #takeEvents(): void {
    this.#eventsTakenAt = this.#time;
    for (const { event, replaced } of this.#events.values()) {
      const time = round(event.time, 6);
      if (event.kind === 'command') {
        const message = { time, robot: event.robot, speed: event.speed, replaced: replaced || undefined };
        this.#entries.push({ topic: TOPICS.commands, time, message });
      } else if (event.kind === 'mark') {
        this.#entries.push({ topic: TOPICS.marks, time, message: { time, label: event.label } });
      } else {
        this.#entries.push({ topic: TOPICS.events, time, message: { ...event, time } });
      }
    }
    this.#events.clear();
  }
}
