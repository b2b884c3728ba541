import type { Variable } from '../../aseba/description.js';
import type { Leds } from '../../aseba/leds.js';
import type { Message } from '../../aseba/messages.js';
import { UNDISTURBED } from '../../aseba/thymio/board.js';
import type { Media } from '../../aseba/thymio/media.js';
import type { NamedWords, ThymioHardware } from '../../aseba/thymio/peripherals.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import { AT_REST, limitWheels, scaleWheels, type Wheels } from '../../geometry/wheels.js';
import type { OnBoard } from '../../devices/on-board.js';
import { THYMIO } from '../../models/built-in.js';

/** The motor target at which a Thymio reaches its top speed. */
const TOP_TARGET = 500;
/** In cm/s. A real robot's profile turns that back into its own units, so a program goes as fast on every robot. */
export const SPEED_PER_UNIT = THYMIO.topSpeed / TOP_TARGET;

/** Where a program finds the real robot's values of the variables that the arena and the daemon stand in for. */
export const REAL_VARIABLES: readonly Variable[] = Object.entries({
  _id: 1,
  'prox.horizontal': 7,
  'prox.comm.rx._payloads': 7,
  'prox.comm.rx._intensities': 7,
  'prox.ground.reflected': 2,
  'prox.ground.delta': 2,
  'motor.left.target': 1,
  'motor.right.target': 1,
}).map(([name, size]) => ({ name: `_real.${name}`, size }));
const REAL_NAMES = new Set(REAL_VARIABLES.map(({ name }) => name));

/** What a node tells the daemon. */
export interface NodeOutputs {
  send(message: Message): void;
  transmit(value: number): void;
  restarted(): void;
}

export function toTargets(speeds: Wheels): Wheels {
  return limitWheels(scaleWheels(speeds, 1 / SPEED_PER_UNIT), TOP_TARGET);
}

function onBoardOf({ physical }: BridgeRobot): OnBoard | undefined {
  return physical?.device.driver?.onBoard;
}

export function virtualHardware(robot: BridgeRobot, outputs: NodeOutputs, media: Media): ThymioHardware {
  return {
    media,
    // Not first: V8 would give each such object a class of its own, and compile the VM's loop again for each.
    ...outputs,
    speeds: () => toTargets({ left: robot.body.leftSpeed, right: robot.body.rightSpeed }),
    infrared: () => robot.sense(true),
  };
}

/** It has no settings and no flash, so `_system.*` never reaches the robot. */
export function physicalHardware(robot: BridgeRobot, outputs: NodeOutputs): ThymioHardware {
  return {
    ...outputs,
    get media() {
      return onBoardOf(robot)?.media;
    },
    speeds: () => scaleWheels(onBoardOf(robot)?.speeds ?? AT_REST, 1 / SPEED_PER_UNIT),
    infrared: () => robot.sense(true),
    otherSensors: () => ({ ...UNDISTURBED, ...withRealNames(onBoardOf(robot)?.sensors ?? {}) }),
  };
}

function withRealNames(sensors: NamedWords): NamedWords {
  return Object.fromEntries(
    Object.entries(sensors).map(([name, words]) => [
      REAL_NAMES.has(`_real.${name}`) ? `_real.${name}` : name,
      words,
    ]),
  );
}

export function showLeds(robot: BridgeRobot, leds: Leds): void {
  const [red = 0, green = 0, blue = 0] = leds.topColor;
  onBoardOf(robot)?.setColors(leds);
  robot.lights.change(leds.intensities);
  robot.topColor = red + green + blue > 0 ? [red, green, blue] : undefined;
}
