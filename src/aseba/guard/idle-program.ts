import { indexByName } from '../description.js';
import { LED_NATIVE_NAMES, LED_NATIVES, ledArguments } from '../leds.js';
import {
  assign,
  branch,
  callNative,
  type Code,
  constant,
  END,
  eventTable,
  eventTableLength,
  load,
} from './assembler.js';
import { guardCode, type GuardSettings } from './guard.js';
import type { GuardMemory } from './memory.js';

/** The LEDs that RobWorld's protocol cannot set are left to the firmware. */
const SETTABLE = LED_NATIVE_NAMES.filter((name) => LED_NATIVES[name][0] !== undefined);

/** What runs on a robot that the host drives: the guard, and the only way to set LEDs on every firmware. */
export function idleProgram(memory: GuardMemory, settings: GuardSettings): Code {
  const ledsAreNew = memory.at.extras;
  let argument = ledsAreNew + 1;
  const calls = SETTABLE.map((name) => {
    const addresses = LED_NATIVES[name].map(() => argument++);
    const index = indexByName(memory.description.natives, name);
    return index === undefined ? [] : callNative(index, addresses);
  });
  return [
    ...eventTable([{ event: memory.motorEvent, address: eventTableLength(1) }]),
    ...guardCode(memory, settings),
    ...branch([load(ledsAreNew), 'notEqual', constant(0)], [assign(ledsAreNew, constant(0)), ...calls]),
    ...END,
  ];
}

/** The idle program's part of the orders. Until some are set, the LEDs go on showing the sensors. */
export function idleExtras(intensities: readonly number[] | undefined): number[] {
  return intensities ? [1, ...SETTABLE.flatMap((name) => ledArguments(name, intensities))] : [0];
}
