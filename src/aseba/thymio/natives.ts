import { LED_NATIVE_NAMES, LED_NATIVES, type LedNative } from '../leds.js';
import { DEQUE_NATIVES } from '../vm/deque.js';
import { MATH_NATIVES } from '../vm/math.js';
import { ANY, native, valueOf, type Native } from '../vm/native.js';
import type { Peripherals } from './peripherals.js';

const thymio = native<Peripherals>;
const FAILED = -1;

function doNothing(): void {}

function restart(peripherals: Peripherals): void {
  peripherals.restartRequested = true;
}

function storeSetting(peripherals: Peripherals): void {
  peripherals.writeFlash();
}

function ledNative(name: LedNative): Native<Peripherals> {
  const channels = LED_NATIVES[name];
  const isRgb = channels.length === 3;
  const names = isRgb ? ['red', 'green', 'blue'] : channels.map((_, index) => `led${index}`);
  const sizes = Object.fromEntries(names.map((parameter) => [parameter, 1]));
  return thymio(name, 'Sets these LEDs, each from 0 to 32', sizes, ({ leds }, ...args) =>
    leds.set(
      name,
      args.map((argument) => valueOf(argument)),
    ),
  );
}

/** There is no loudspeaker, but a program that waits for `sound.finished` must go on. -1 stops a sound. */
function playNative(name: string): Native<Peripherals> {
  return thymio(name, 'Plays nothing, and finishes at once', { number: 1 }, (peripherals, number) => {
    peripherals.soundMilliseconds = valueOf(number) < 0 ? Infinity : 0;
  });
}

const SYSTEM_NATIVES = [
  thymio('_system.reboot', 'Restarts the robot', {}, restart),
  thymio('_system.settings.read', 'Gives 0', { address: 1, value: 1 }, (_, _address, value) => value.fill(0)),
  thymio('_system.settings.write', 'Does nothing', { address: 1, value: 1 }, doNothing),
  thymio('_system.settings.flash', 'Writes flash', {}, storeSetting),
];

const LED_AND_SOUND_NATIVES = [
  thymio('_leds.set', 'Sets one LED, from 0 to 32', { led: 1, brightness: 1 }, ({ leds }, led, brightness) =>
    leds.setOne(valueOf(led), valueOf(brightness)),
  ),
  thymio('sound.record', 'Does nothing', { number: 1 }, doNothing),
  ...['sound.play', 'sound.replay', 'sound.system'].map(playNative),
  ...LED_NATIVE_NAMES.map(ledNative),
  thymio(
    'sound.freq',
    'Is silent for this many sixtieths of a second',
    { hertz: 1, sixtieths: 1 },
    (peripherals, _hertz, sixtieths) => {
      peripherals.soundMilliseconds = valueOf(sixtieths) > 0 ? (valueOf(sixtieths) * 1000) / 60 : Infinity;
    },
  ),
  thymio('sound.wave', 'Does nothing', { wave: 142 }, doNothing),
];

const FIRMWARE_7_NATIVES = [
  thymio('prox.comm.enable', 'Turns infrared messages on or off', { on: 1 }, (peripherals, on) => {
    peripherals.proxCommEnabled = valueOf(on) !== 0;
  }),
  thymio('sd.open', 'Fails: there is no card', { number: 1, status: 1 }, (_, _number, status) =>
    status.fill(FAILED),
  ),
  thymio('sd.write', 'Writes 0 words', { data: ANY, written: 1 }, (_, _data, written) => written.fill(0)),
  thymio('sd.read', 'Reads 0 words', { data: ANY, read: 1 }, (_, _data, read) => read.fill(0)),
  thymio('sd.seek', 'Fails: there is no card', { position: 1, status: 1 }, (_, _position, status) =>
    status.fill(FAILED),
  ),
];

const FIRMWARE_11_NATIVES = [
  thymio('sound.duration', 'Gives 0', { number: 1, duration: 1 }, (_, _number, duration) => duration.fill(0)),
];

export function thymioNatives(firmware: number): Native<Peripherals>[] {
  return [
    ...SYSTEM_NATIVES,
    ...MATH_NATIVES,
    ...DEQUE_NATIVES,
    ...LED_AND_SOUND_NATIVES,
    ...(firmware >= 7 ? FIRMWARE_7_NATIVES : []),
    ...(firmware >= 11 ? FIRMWARE_11_NATIVES : []),
    thymio('_rf.nodeid', 'Writes flash', { id: 1 }, storeSetting),
    thymio('_rf.setup', 'Writes flash', { network: 1, id: 1, channel: 1 }, storeSetting),
    thymio('_poweroff', 'Restarts the robot', {}, restart),
  ];
}
