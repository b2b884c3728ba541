import { absolute, assign, branch, type Code, compute, constant, increase, load } from './assembler.js';
import {
  CHECK_SEED,
  GROUND_SENSORS,
  type GuardMemory,
  ODOMETER_LOW_BITS,
  PROXIMITY_SENSORS,
} from './memory.js';

/** Seconds between two `motor` events, and so between two runs of the guard. */
export const GUARD_PERIOD = 0.01;

/** A motor has stopped after this many of its time constants. */
const LAGS_TO_REST = 7;
/** In the firmware's units, about 2 cm/s. An undriven wheel that reads more is being pushed. */
export const ROLLING_SPEED = 64;

export interface GuardSettings {
  /** Seconds without a heartbeat until the wheels stop. */
  readonly timeout: number;
  readonly motorLag: number;
  /** In the firmware's units. */
  readonly topSpeed: number;
}

const ZERO = constant(0);
const ONE = constant(1);
const TWO = constant(2);
const inRuns = (seconds: number): Code => constant(Math.round(seconds / GUARD_PERIOD));

/**
 * The dead-man's switch, speed limiter and odometer that run on the robot at every `motor` event. The code
 * falls through at its end. It never emits, because a full send buffer would block the VM.
 */
export function guardCode(memory: GuardMemory, settings: GuardSettings): Code {
  return [
    ...watchHeartbeat(memory, settings),
    ...setTargets(memory, settings),
    ...measureTravel(memory, settings),
    ...writeReport(memory),
  ];
}

/** A trip makes the host's key wrong, so no order that was written before the host knew of it counts. */
function watchHeartbeat({ at }: GuardMemory, { timeout }: GuardSettings): Code {
  return branch(
    [load(at.age), 'less', inRuns(timeout)],
    [increase(at.age, ONE)],
    [assign(at.trips, compute('add', load(at.key), ONE))],
  );
}

function setTargets({ at, real }: GuardMemory, { topSpeed }: GuardSettings): Code {
  const setBoth = (left: Code, right: Code): Code[] => [
    assign(real.targets, left),
    assign(real.targets + 1, right),
  ];
  const half = (operator: 'add' | 'subtract'): Code =>
    compute('divide', compute(operator, load(at.sum), load(at.turn)), TWO);
  const [lowest, highest] = [constant(-topSpeed), constant(topSpeed)];
  return branch(
    [load(at.key), 'equal', load(at.trips)],
    [
      assignWithin(at.left, load(at.wantedLeft), lowest, highest),
      assignWithin(at.right, load(at.wantedRight), lowest, highest),
      assignWithin(
        at.sum,
        compute('add', load(at.right), load(at.left)),
        load(at.lowestSum),
        load(at.highestSum),
      ),
      assignWithin(
        at.turn,
        compute('subtract', load(at.right), load(at.left)),
        load(at.lowestTurn),
        load(at.highestTurn),
      ),
      ...setBoth(half('subtract'), half('add')),
    ],
    setBoth(ZERO, ZERO),
  );
}

function assignWithin(address: number, value: Code, lowest: Code, highest: Code): Code {
  return [
    ...assign(address, value),
    ...branch([load(address), 'less', lowest], [assign(address, lowest)]),
    ...branch([load(address), 'greater', highest], [assign(address, highest)]),
  ];
}

/** A wheel at rest reads 0 or -1, which would add up. So the sums pause once the robot has settled. */
function measureTravel({ at, real }: GuardMemory, { motorLag }: GuardSettings): Code {
  const eitherSpeed = compute('bitOr', absolute(load(real.speeds)), absolute(load(real.speeds + 1)));
  const isRolling = compute('greaterOrEqual', eitherSpeed, constant(ROLLING_SPEED));
  const isMoving = compute('bitOr', load(real.targets), load(real.targets + 1), isRolling);
  const count = (speed: number, low: number, high: number): Code[] => [
    increase(low, load(speed)),
    increase(high, compute('shiftRight', load(low), constant(ODOMETER_LOW_BITS))),
    assign(low, compute('bitAnd', load(low), constant(2 ** ODOMETER_LOW_BITS - 1))),
  ];
  return [
    ...branch([isMoving, 'notEqual', ZERO], [assign(at.coasting, inRuns(LAGS_TO_REST * motorLag + 0.1))]),
    ...branch(
      [load(at.coasting), 'greater', ZERO],
      [
        increase(at.coasting, constant(-1)),
        ...count(real.speeds, at.leftLow, at.leftHigh),
        ...count(real.speeds + 1, at.rightLow, at.rightHigh),
      ],
    ),
  ];
}

/** Aseba's framing has no checksum, so the report carries its own. */
function writeReport({ at, real, battery }: GuardMemory): Code {
  const addresses = (start: number, size: number): number[] =>
    Array.from({ length: size }, (_, index) => start + index);
  const copy = (to: number, from: number, size: number): Code =>
    addresses(from, size).flatMap((address, index) => assign(to + index, load(address)));
  const checked = addresses(at.signature, at.check - at.signature).map(load);
  return [
    ...increase(at.runs, ONE),
    ...copy(at.proximity, real.proximity, PROXIMITY_SENSORS),
    ...copy(at.ground, real.ground, GROUND_SENSORS),
    ...(battery === undefined ? [] : assign(at.battery, compute('add', load(battery), load(battery + 1)))),
    ...assign(at.check, compute('add', constant(CHECK_SEED), ...checked)),
  ];
}
