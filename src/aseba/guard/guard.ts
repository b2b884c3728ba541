import { BUTTONS } from '../thymio/firmware.js';
import {
  absolute,
  assign,
  branch,
  type Code,
  compute,
  constant,
  increase,
  linkHandlers,
  load,
} from './assembler.js';
import { carryOutCall, showLeds } from './calls.js';
import { COUNT_BITS, COUNTED_EVENTS, type GuardMemory } from './memory.js';
import { CHECK_SEED, ODOMETER_LOW_BITS } from './report.js';

/** A motor has stopped after this many of its time constants. */
const LAGS_TO_REST = 7;
/** In the firmware's units, about 2 cm/s. An undriven wheel that reads more is being pushed. */
const ROLLING_SPEED = 64;

export interface GuardSettings {
  /** Seconds without a heartbeat within which the wheels stop. */
  readonly timeout: number;
  readonly motorLag: number;
}

const ZERO = constant(0);
const ONE = constant(1);

/**
 * The only code that runs on a real robot: a dead-man's switch, an odometer, and a relay for the robot's buttons,
 * sounds and card. It has no loop, so no handler can starve another. It never emits, because a full send buffer
 * would block the VM.
 */
export function guardProgram(memory: GuardMemory, settings: GuardSettings): Code {
  const atMotorEvent = [
    watchHeartbeat(memory, settings),
    setTargets(memory),
    measureTravel(memory, settings),
    countButtons(memory),
    setMicThreshold(memory),
    showLeds(memory),
    carryOutCall(memory),
    writeReport(memory),
  ];
  return linkHandlers([[memory.motorEvent, atMotorEvent.flat()], ...eventCounters(memory)]);
}

/** A trip makes the host's key wrong, so no order that was written before the host knew of it counts. */
function watchHeartbeat({ at, motorPeriod }: GuardMemory, { timeout }: GuardSettings): Code {
  // The run that trips comes after those that count.
  const oldest = constant(Math.floor(timeout / motorPeriod) - 1);
  return branch(
    [load(at.age), 'less', oldest],
    [increase(at.age, ONE)],
    [assign(at.trips, compute('add', load(at.key), ONE))],
  );
}

function setTargets({ at, real }: GuardMemory): Code {
  const setBoth = (left: Code, right: Code): Code[] => [
    assign(real.targets, left),
    assign(real.targets + 1, right),
  ];
  return branch(
    [load(at.key), 'equal', load(at.trips)],
    setBoth(load(at.left), load(at.right)),
    setBoth(ZERO, ZERO),
  );
}

/** A wheel at rest reads 0 or -1, which would add up. So the sums pause once the robot has settled. */
function measureTravel({ at, real, motorPeriod }: GuardMemory, { motorLag }: GuardSettings): Code {
  const eitherSpeed = compute('bitOr', absolute(load(real.speeds)), absolute(load(real.speeds + 1)));
  const isRolling = compute('greaterOrEqual', eitherSpeed, constant(ROLLING_SPEED));
  const isMoving = compute('bitOr', load(real.targets), load(real.targets + 1), isRolling);
  const runsToRest = constant(Math.round((LAGS_TO_REST * motorLag + 0.1) / motorPeriod));
  const count = (speed: number, low: number, high: number): Code[] => [
    increase(low, load(speed)),
    increase(high, compute('shiftRight', load(low), constant(ODOMETER_LOW_BITS))),
    assign(low, compute('bitAnd', load(low), constant(2 ** ODOMETER_LOW_BITS - 1))),
  ];
  return [
    ...branch([isMoving, 'notEqual', ZERO], [assign(at.coasting, runsToRest)]),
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

function countButtons(memory: GuardMemory): Code {
  return BUTTONS.flatMap((button, index) => {
    const [state, count] = [memory.addressOf(`button.${button}`), memory.at.buttonCounts + index];
    if (state === undefined) return [];
    return increase(count, compute('bitAnd', compute('bitXor', load(count), load(state)), ONE));
  });
}

function setMicThreshold(memory: GuardMemory): Code {
  const threshold = memory.addressOf('mic.threshold');
  return threshold === undefined ? [] : assign(threshold, load(memory.at.micThreshold));
}

/** They leave the report alone, which must pass its check at any moment. */
function eventCounters(memory: GuardMemory): [event: number, code: Code][] {
  const { at } = memory;
  const intensity = memory.addressOf('mic.intensity');
  return COUNTED_EVENTS.flatMap((name, index): [number, Code][] => {
    const event = memory.eventId(name);
    const keepNoise = name === 'mic' && intensity !== undefined ? assign(at.lastNoise, load(intensity)) : [];
    return event === undefined ? [] : [[event, [...increase(at.eventCounts + index, ONE), ...keepNoise]]];
  });
}

/** Aseba's framing has no checksum, so the report carries its own. */
function writeReport(memory: GuardMemory): Code {
  const { at } = memory;
  const battery = memory.addressOf('_vbat');
  const words = (start: number, size: number): Code[] =>
    Array.from({ length: size }, (_, index) => load(start + index));
  const packed = (counts: Code[], bits: number): Code =>
    compute(
      'bitOr',
      ZERO,
      ...counts.map((count, index) =>
        compute('shiftLeft', compute('bitAnd', count, constant(2 ** bits - 1)), constant(index * bits)),
      ),
    );
  return [
    increase(at.runs, ONE),
    ...memory.sensors.flatMap(({ address, size, copy }) =>
      words(address, size).map((word, index) => assign(copy + index, word)),
    ),
    battery === undefined ? [] : assign(at.battery, compute('add', ZERO, ...words(battery, 2))),
    assign(at.noise, load(at.lastNoise)),
    assign(at.buttons, packed(words(at.buttonCounts, BUTTONS.length), COUNT_BITS.buttons)),
    assign(at.events, packed(words(at.eventCounts, COUNTED_EVENTS.length), COUNT_BITS.events)),
    assign(at.check, compute('add', constant(CHECK_SEED), ...words(at.signature, at.check - at.signature))),
  ].flat();
}
