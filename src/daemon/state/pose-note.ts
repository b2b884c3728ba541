import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Bridge } from '../../bridge/bridge.js';
import { positionOf } from '../../bridge/describe.js';
import type { SavedPose } from '../../bridge/settings.js';
import { toDegrees, toPose } from '../../geometry/pose.js';
import { isAtRest } from '../../geometry/wheels.js';
import { messageOf } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import type { World } from '../../world/world.js';
import type { StateFolder } from './folder.js';

const FILE = 'poses.json';
/** Seconds. After a longer break, someone has probably tidied the table. */
const LONGEST_BREAK = 300;
/** Seconds between writes while a robot moves, and while all stand. */
const WHILE_MOVING = 0.1;
const WHILE_STANDING = 5;

const ENTRY = z.object({
  robot: z.string(),
  device: z.string(),
  pos: z.tuple([z.number(), z.number()]),
  angle: z.number(),
  uncertain: z.boolean(),
  savedAt: z.iso.datetime(),
});
const NOTE = z.object({ version: z.literal(1), world: z.string(), robots: z.array(ENTRY) });
type Entry = z.output<typeof ENTRY>;

/** Keeps the real robots' poses in the state folder, so that a restart does not put their twins back unasked. */
export class PoseNote {
  readonly #state: StateFolder;
  readonly #log: Log;
  readonly #now: () => number;
  /** The last run's. Those of robots that this run has yet to reach are written again as they were. */
  #inherited: readonly Entry[];

  /** `now` gives the calendar's time in milliseconds, since no monotonic clock outlives a reboot. */
  constructor(state: StateFolder, world: World, log: Log, now = Date.now) {
    this.#state = state;
    this.#log = log;
    this.#now = now;
    this.#inherited = this.#read(world);
  }

  get savedPoses(): SavedPose[] {
    return this.#inherited.map((entry) => ({
      ...entry,
      pose: toPose(entry),
      isUncertain: entry.uncertain,
      secondsLeft: LONGEST_BREAK - this.#ageOf(entry),
    }));
  }

  /** Writes from the first tick on, and once more when the function that comes back is called. */
  keep(bridge: Bridge): () => Promise<void> {
    let known = { world: bridge.world, fingerprint: fingerprintOf(bridge.world) };
    let written = { poses: '[]', at: -Infinity };
    let lookedAt = -Infinity;
    const save = (): void => {
      const poses = posesIn(bridge);
      const text = JSON.stringify(poses);
      if (text === written.poses && (poses.length === 0 || bridge.time - written.at < WHILE_STANDING)) return;
      written = { poses: text, at: bridge.time };
      // Not as the world is swapped, which is the loop's longest turn already.
      const fingerprint = bridge.world === known.world ? known.fingerprint : fingerprintOf(bridge.world);
      if (fingerprint !== known.fingerprint) this.#inherited = [];
      known = { world: bridge.world, fingerprint };
      this.#write(fingerprint, poses);
    };
    bridge.on('tick', () => {
      if (bridge.time - lookedAt < WHILE_MOVING) return;
      lookedAt = bridge.time;
      save();
    });
    return () => {
      // A second daemon that found its ports taken never ticked, and must leave the first one's note.
      if (lookedAt > -Infinity) save();
      return this.#state.untilWritten();
    };
  }

  #read(world: World): Entry[] {
    let note: z.output<typeof NOTE> | undefined;
    try {
      note = this.#state.read(FILE, NOTE);
    } catch (error) {
      this.#log.warn(`${messageOf(error)} The last run’s poses are not used.`);
    }
    if (!note) return [];
    const recent = note.robots.filter((entry) => this.#ageOf(entry) <= LONGEST_BREAK);
    const isSameWorld = note.world === fingerprintOf(world);
    if (isSameWorld && recent.length > 0) return recent;
    const reason = isSameWorld ? `are over ${LONGEST_BREAK / 60} minutes old` : 'belong to another world';
    this.#log.info(`The last run’s poses ${reason}, so they are not used.`);
    return [];
  }

  /** In seconds. The calendar may have been set back. */
  #ageOf({ savedAt }: Entry): number {
    return Math.abs(this.#now() - Date.parse(savedAt)) / 1000;
  }

  #write(world: string, poses: readonly Omit<Entry, 'savedAt'>[]): void {
    const savedAt = new Date(this.#now()).toISOString();
    this.#inherited = this.#inherited.filter(({ robot }) => !poses.some((pose) => pose.robot === robot));
    const robots = [...poses.map((pose) => ({ ...pose, savedAt })), ...this.#inherited];
    this.#state.write(FILE, JSON.stringify({ version: 1, world, robots }));
  }
}

function posesIn({ robots }: Bridge): Omit<Entry, 'savedAt'>[] {
  return robots.flatMap(({ name, body, physical }) => {
    if (!physical) return [];
    const { twin, device } = physical;
    // A robot that is moving now will have rolled on by the time that a killed daemon is back.
    const uncertain = twin.poseUncertain || !isAtRest(twin.sent.current) || !isAtRest(twin.speed);
    return {
      robot: name,
      device: device.spec.label,
      pos: [...positionOf(body)],
      angle: toDegrees(body.angle),
      uncertain,
    };
  });
}

/** Of the table's layout. What a seed scatters counts by its number alone. */
function fingerprintOf({ width, height, robots, bodies, scatters = [] }: World): string {
  const scattered = new Set<string | number>(
    scatters.flatMap((scatter) => [...scatter.bodies, ...scatter.robots]),
  );
  const layout = [
    [width, height],
    robots.map(({ type, name, pose }) => [type, name, scattered.has(name) || pose]),
    bodies.map((body) => [
      body.type === 'box' ? [body.sizeX, body.sizeY] : body.radius,
      scattered.has(body.index) || body.pose,
    ]),
  ];
  return createHash('sha256').update(JSON.stringify(layout)).digest('hex');
}
