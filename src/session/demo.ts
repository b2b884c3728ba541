import type { Bridge } from '../bridge/bridge.js';
import type { Lease } from '../bridge/control.js';
import type { BridgeRobot } from '../bridge/robot.js';
import { distanceBetween, type Point, wrapAngle } from '../geometry/pose.js';
import { AT_REST, type Wheels, wheelsFrom } from '../geometry/wheels.js';
import { Refusal } from '../support/errors.js';
import { clamp } from '../support/numbers.js';
import { Random } from '../support/random.js';
import type { Session } from './session.js';

const CONTROL_PERIOD = 0.05;
/** Without a referee: the ring's radius as a share of the arena's width, as in the sumo world. */
const RING = 0.38;
/** Without a referee: seconds after which a bout is a draw, and after which one starts wherever the fighters are. */
const LONGEST_BOUT = 25;
const LONGEST_BREAK = 8;
/** Seconds for which a result stands before the robots go home. */
const APPLAUSE = 2;
/** Seconds for which one fighter is the stronger, before that is drawn afresh. So the bout goes to and fro, and ends. */
const SURGE = { shortest: 3, longest: 7 };

interface Fighter {
  readonly robot: BridgeRobot;
  readonly lease: Lease;
  readonly corner: Point;
  strength: number;
}

type Officials = Pick<Session, 'referee' | 'homing' | 'devices'>;

/**
 * Lets the world's first two robots fight bout after bout. One that a client took stays out until a reset.
 * A sumo match is refereed for as long as the demo has all robots, since a referee would hold a client's too.
 */
export function runDemo(bridge: Bridge, officials?: Officials): void {
  const random = new Random(bridge.options.seed);
  const series = officials && new DemoSeries(bridge, officials);
  const sparring = { fighting: true, began: bridge.time };
  let fighters: Fighter[] = [];
  let controlledAt = -Infinity;
  let surgeEnds = -Infinity;

  function enlist(): void {
    fighters = bridge.world.robots.slice(0, 2).flatMap(({ name, pose }) => {
      const robot = bridge.robot(name);
      const known = fighters.find((fighter) => fighter.robot === robot && fighter.lease.held);
      if (known) return { ...known, corner: pose };
      const isEmulated = robot.physical?.device.spec.address.kind === 'emulated';
      if (!robot.isFree || (robot.physical && !isEmulated)) return [];
      const onLost = (): void => series?.withdraw();
      const lease = robot.take({
        label: 'demo',
        yields: true,
        timesOut: true,
        virtualOnly: !isEmulated,
        onLost,
      });
      return { robot, lease, corner: pose, strength: 1 };
    });
  }

  function fight(centre: Point): void {
    fighters.forEach(({ robot, lease, strength }, index) =>
      lease.setSpeed(headFor(robot, fighters[1 - index]?.robot.body ?? centre, strength)),
    );
  }

  function spar(centre: Point): void {
    const { time, world } = bridge;
    const isOver = sparring.fighting
      ? fighters.some(({ robot }) => distanceBetween(robot.body, centre) > RING * world.width)
      : fighters.every(({ robot, corner }) => distanceBetween(robot.body, corner) < robot.model.shape.radius);
    const elapsed = time - sparring.began;
    if ((isOver && elapsed > 1) || elapsed > (sparring.fighting ? LONGEST_BOUT : LONGEST_BREAK))
      Object.assign(sparring, { fighting: !sparring.fighting, began: time });
    if (sparring.fighting) return fight(centre);
    for (const { robot, lease, corner } of fighters) {
      const cornerIsNear = distanceBetween(robot.body, corner) < robot.model.shape.radius / 2;
      lease.setSpeed(cornerIsNear ? headFor(robot, centre, 0) : headFor(robot, corner, 0.8, true));
    }
  }

  enlist();
  bridge.on('world', enlist);
  // An emulated device that answers late takes its robot from the demo.
  officials?.devices.fleet.on('bound', enlist);
  bridge.on('event', ({ kind }) => kind === 'reset' && enlist());
  bridge.on('tick', () => {
    const { time, world } = bridge;
    if (time - controlledAt < CONTROL_PERIOD) return;
    controlledAt = time;
    if (time > surgeEnds) {
      surgeEnds = time + random.uniform(SURGE.shortest, SURGE.longest);
      const stronger = Number(random.chance(0.5));
      fighters.forEach(
        (fighter, index) => (fighter.strength = index === stronger ? 1 : random.uniform(0.1, 0.4)),
      );
    }
    const centre = { x: world.width / 2, y: world.height / 2 };
    const leases = new Map(fighters.flatMap(({ robot, lease }) => (lease.held ? [[robot, lease]] : [])));
    const hasAll = world.match?.rule === 'sumo' && leases.size === 2 && bridge.robots.length === 2;
    if (series && hasAll) series.attend(leases);
    else series?.withdraw();
    if (officials?.homing.isUnderWay) return;
    if (officials?.referee.phase === 'running') fight(centre);
    else if (series && hasAll) for (const lease of leases.values()) lease.setSpeed(AT_REST);
    else spar(centre);
  });
}

/** Calls one match after another, and sends an emulated robot home between them. */
class DemoSeries {
  #next: 'first bout' | 'homing' | 'bout' = 'first bout';
  #playedAt = -Infinity;
  /** Whether the referee's match is the demo's own, and not one that a user has called. */
  #isRunning = false;

  constructor(
    readonly bridge: Bridge,
    readonly officials: Officials,
  ) {}

  attend(leases: ReadonlyMap<BridgeRobot, Lease>): void {
    const { referee, homing } = this.officials;
    const { time, robots } = this.bridge;
    if (referee.isUnderWay) this.#playedAt = time;
    if (referee.phase === 'ready') this.#isRunning = false;
    if (time - this.#playedAt < APPLAUSE || homing.isUnderWay || referee.phase === 'ready') return;
    try {
      if (this.#next === 'homing' && robots.some(({ physical }) => physical)) {
        homing.start(undefined, leases);
        this.#next = 'bout';
      } else {
        // Whoever has just started the daemon sees the robots move at once.
        referee.start(this.#next === 'first bout' ? 0 : undefined);
        this.#next = 'homing';
      }
      this.#isRunning = true;
    } catch (error) {
      // It tries again once the emergency stop is lifted, or the link is back, and first brings a stray robot home.
      if (!(error instanceof Refusal)) throw error;
      if (this.#next === 'bout') this.#next = 'homing';
    }
  }

  /** Frees the robots for a client. */
  withdraw(): void {
    const { referee } = this.officials;
    if (!this.#isRunning) return;
    this.#isRunning = false;
    if (referee.phase !== 'idle') referee.abort('The demo has made way for a client.');
  }
}

/** Turns towards a goal, and drives the faster the better it points there. */
function headFor({ body, model }: BridgeRobot, goal: Point, effort: number, mayReverse = false): Wheels {
  const bearing = wrapAngle(Math.atan2(goal.y - body.y, goal.x - body.x) - body.angle);
  const direction = mayReverse && Math.abs(bearing) > Math.PI / 2 ? -1 : 1;
  const error = direction > 0 ? bearing : wrapAngle(bearing + Math.PI);
  const forward = direction * effort * Math.max(0, Math.cos(error));
  return wheelsFrom(forward * model.topSpeed, clamp(error, -0.5, 0.5) * model.topSpeed);
}
