import { distanceBetween, type Point, wrapAngle } from '../geometry/pose.js';
import { type Wheels, wheelsFrom } from '../geometry/wheels.js';
import { clamp } from '../support/numbers.js';
import { Random } from '../support/random.js';
import type { Bridge } from '../bridge/bridge.js';
import type { Lease } from '../bridge/control.js';
import type { BridgeRobot } from '../bridge/robot.js';

const CONTROL_PERIOD = 0.05;
/** The ring's radius as a share of the arena's width, as in the sumo world. */
const RING = 0.38;
/** Seconds after which a bout is a draw, and after which one starts wherever the fighters are. */
const LONGEST_BOUT = 25;
const LONGEST_BREAK = 8;
/** Each fighter's strength is drawn afresh this often, so that the bout goes to and fro. */
const SURGE = 3;

interface Fighter {
  readonly robot: BridgeRobot;
  readonly lease: Lease;
  readonly corner: Point;
  strength: number;
}

/** Lets the world's first two robots fight bout after bout. One that a client took stays out until a reset. */
export function runDemo(bridge: Bridge): void {
  const random = new Random(bridge.options.seed);
  let fighters = enlist(bridge);
  let phase = { fighting: true, began: bridge.time };
  let controlledAt = -Infinity;
  let surgedAt = -Infinity;

  bridge.on('world', () => (fighters = enlist(bridge)));
  bridge.on('event', ({ kind }) => kind === 'reset' && (fighters = enlist(bridge)));
  bridge.on('tick', () => {
    const { time, world } = bridge;
    if (time - controlledAt < CONTROL_PERIOD) return;
    controlledAt = time;
    if (time - surgedAt > SURGE) {
      surgedAt = time;
      for (const fighter of fighters) fighter.strength = random.uniform(0.3, 1);
    }

    const centre = { x: world.width / 2, y: world.height / 2 };
    const isOver = phase.fighting
      ? fighters.some(({ robot }) => distanceBetween(robot.body, centre) > RING * world.width)
      : fighters.every(({ robot, corner }) => distanceBetween(robot.body, corner) < robot.model.shape.radius);
    const elapsed = time - phase.began;
    if ((isOver && elapsed > 1) || elapsed > (phase.fighting ? LONGEST_BOUT : LONGEST_BREAK)) {
      phase = { fighting: !phase.fighting, began: time };
    }

    fighters.forEach(({ robot, lease, corner, strength }, index) => {
      const opponent = fighters[1 - index]?.robot.body ?? centre;
      const cornerIsNear = distanceBetween(robot.body, corner) < robot.model.shape.radius / 2;
      if (phase.fighting) lease.setSpeed(headFor(robot, opponent, strength));
      else lease.setSpeed(cornerIsNear ? headFor(robot, centre, 0) : headFor(robot, corner, 0.8, true));
    });
  });
}

function enlist(bridge: Bridge): Fighter[] {
  return bridge.world.robots.slice(0, 2).flatMap(({ name, pose }) => {
    const robot = bridge.robot(name);
    const isEmulated = robot.physical?.device.spec.address.kind === 'emulated';
    if (!robot.isFree || (robot.physical && !isEmulated)) return [];
    const lease = robot.take({ label: 'demo', yields: true, timesOut: true, virtualOnly: !isEmulated });
    return [{ robot, lease, corner: pose, strength: 1 }];
  });
}

/** Turns towards a goal, and drives the faster the better it points there. */
function headFor({ body, model }: BridgeRobot, goal: Point, effort: number, mayReverse = false): Wheels {
  const bearing = wrapAngle(Math.atan2(goal.y - body.y, goal.x - body.x) - body.angle);
  const direction = mayReverse && Math.abs(bearing) > Math.PI / 2 ? -1 : 1;
  const error = direction > 0 ? bearing : wrapAngle(bearing + Math.PI);
  const forward = direction * effort * Math.max(0, Math.cos(error));
  return wheelsFrom(forward * model.topSpeed, clamp(error, -0.5, 0.5) * model.topSpeed);
}
