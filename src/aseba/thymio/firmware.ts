import { LED_NATIVES, LED_VARIABLES } from '../leds.js';
import { MAX_EVENT_WORDS, type Machine } from '../vm/processor.js';
import { thymioNatives } from './natives.js';
import type { Peripherals } from './peripherals.js';

const OLDEST_FIRMWARE = 3;
export const NEWEST_FIRMWARE = 14;

const FREE_WORDS = 512;
export const BUTTONS = ['backward', 'left', 'center', 'forward', 'right'] as const;
export type Button = (typeof BUTTONS)[number];

/** Seconds between two `motor` events: 80 ticks of the sensors' clock, which runs at 7,812.5 Hz. */
export const FIRMWARE_MOTOR_PERIOD = 0.01024;

type Row<Detail> = readonly [name: string, detail: Detail, sinceFirmware?: number];

/** With their sizes, in the order that fixes their addresses. */
const VARIABLES: readonly Row<number>[] = [
  ['_id', 1],
  ['event.source', 1],
  ['event.args', MAX_EVENT_WORDS],
  ['_fwversion', 2],
  ['_productId', 1],
  ['buttons._raw', 5],
  ...BUTTONS.map((button) => [`button.${button}`, 1] as const),
  ['buttons._mean', 5],
  ['buttons._noise', 5],
  ['prox.horizontal', 7],
  ['prox.comm.rx._payloads', 7, 7],
  ['prox.comm.rx._intensities', 7, 7],
  ['prox.comm.rx', 1, 7],
  ['prox.comm.tx', 1, 7],
  ['prox.ground.ambiant', 2],
  ['prox.ground.reflected', 2],
  ['prox.ground.delta', 2],
  ['motor.left.target', 1],
  ['motor.right.target', 1],
  ['_vbat', 2],
  ['_imot', 2, 5],
  ['motor.left.speed', 1],
  ['motor.right.speed', 1],
  ['motor.left.pwm', 1],
  ['motor.right.pwm', 1],
  ['_integrator', 2, 14],
  ['acc', 3],
  ...LED_VARIABLES.map((name) => [name, LED_NATIVES[name].length, 13] as const),
  ['temperature', 1],
  ['rc5.address', 1],
  ['rc5.command', 1],
  ['mic.intensity', 1],
  ['mic.threshold', 1],
  ['mic._mean', 1],
  ['timer.period', 2],
  ['acc._tap', 1],
  ['sd.present', 1, 11],
];

/** Of those that are pending, the first in this list runs first. */
const EVENTS: readonly Row<string>[] = [
  ...BUTTONS.map((button) => [`button.${button}`, `The ${button} button was pressed or released`] as const),
  ['buttons', 'The buttons were read'],
  ['prox', 'The proximity and ground sensors were read'],
  ['prox.comm', 'An infrared message came', 7],
  ['tap', 'Something hit the robot'],
  ['acc', 'The accelerometer was read'],
  ['mic', 'The sound level passed mic.threshold'],
  ['sound.finished', 'A sound has ended'],
  ['temperature', 'The temperature was read'],
  ['rc5', 'A remote control sent a command'],
  ['motor', 'The wheel speeds were measured'],
  ['timer0', 'timer.period[0] has passed'],
  ['timer1', 'timer.period[1] has passed'],
];

function protocolOf(firmware: number): number {
  return firmware >= 13 ? 9 : firmware >= 10 ? 5 : 4;
}

/** The Thymio II that this firmware version describes. */
export function thymioMachine(firmware: number, protocol = protocolOf(firmware)): Machine<Peripherals> {
  if (!Number.isInteger(firmware) || firmware < OLDEST_FIRMWARE || firmware > NEWEST_FIRMWARE)
    throw new RangeError(
      `Thymio firmware goes from ${OLDEST_FIRMWARE} to ${NEWEST_FIRMWARE}, not ${firmware}.`,
    );
  const exists = ([, , since = OLDEST_FIRMWARE]: Row<unknown>): boolean => firmware >= since;
  const variables = VARIABLES.filter(exists).map(([name, size]) => ({ name, size }));
  return {
    name: 'thymio-II',
    protocol,
    bytecodeSize: 1534,
    stackSize: 32,
    variablesSize: variables.reduce((sum, { size }) => sum + size, FREE_WORDS),
    variables,
    events: EVENTS.filter(exists).map(([name, doc]) => ({ name, doc })),
    natives: thymioNatives(firmware),
  };
}
