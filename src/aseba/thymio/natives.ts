import { LED_NATIVE_NAMES, LED_NATIVES, type LedNative } from '../leds.js';
import { DEQUE_NATIVES } from '../vm/deque.js';
import { nodeError } from '../vm/fault.js';
import { MATH_NATIVES } from '../vm/math.js';
import { ANY, native, valueOf, type Native } from '../vm/native.js';
import { type MediaCall, WAVE_WORDS } from './media.js';
import type { Peripherals } from './peripherals.js';

const thymio = native<Peripherals>;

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

function soundNative(
  name: MediaCall['name'],
  doc: string,
  sizes: Record<string, number>,
): Native<Peripherals> {
  return thymio(name, doc, sizes, (peripherals, ...args) =>
    peripherals.callMedia({ name, words: args.flatMap((argument) => Array.from(argument)) }),
  );
}

/** Its first parameter is the input, and its second the result. */
function queryNative(
  name: MediaCall['name'],
  doc: string,
  sizes: Record<string, number>,
): Native<Peripherals> {
  return thymio(name, doc, sizes, (peripherals, input, output) =>
    peripherals.callMedia({ name, words: Array.from(input) }, ([result = 0]) => output.fill(result)),
  );
}

const SYSTEM_NATIVES = [
  thymio('_system.reboot', 'Restarts the robot', {}, restart),
  thymio(
    '_system.settings.read',
    'Reads a setting',
    { address: 1, value: 1 },
    ({ hardware }, address, value) => value.fill(hardware.settings?.[valueOf(address)] ?? 0),
  ),
  thymio(
    '_system.settings.write',
    'Changes a setting',
    { address: 1, value: 1 },
    ({ hardware }, address, value) => {
      if (hardware.settings) hardware.settings[valueOf(address)] = valueOf(value);
    },
  ),
  thymio('_system.settings.flash', 'Writes flash', {}, storeSetting),
];

const LED_AND_SOUND_NATIVES = [
  thymio('_leds.set', 'Sets one LED, from 0 to 32', { led: 1, brightness: 1 }, ({ leds }, led, brightness) =>
    leds.setOne(valueOf(led), valueOf(brightness)),
  ),
  soundNative('sound.record', 'Records a sound on the SD card; -1 stops', { number: 1 }),
  soundNative('sound.play', 'Plays a sound from the SD card; -1 stops', { number: 1 }),
  soundNative('sound.replay', 'Plays a recorded sound; -1 stops', { number: 1 }),
  soundNative('sound.system', 'Plays a built-in sound; -1 stops', { number: 1 }),
  ...LED_NATIVE_NAMES.map(ledNative),
  soundNative('sound.freq', 'Plays a tone for this many sixtieths of a second', { hertz: 1, sixtieths: 1 }),
  thymio('sound.wave', 'Sets the wave form of tones', { wave: WAVE_WORDS }, (peripherals, wave) => {
    if (wave.some((sample) => sample < -128 || sample > 127))
      throw nodeError('sound.wave takes samples from -128 to 127');
    peripherals.callMedia({ name: 'sound.wave', words: Array.from(wave) });
  }),
];

const FIRMWARE_7_NATIVES = [
  thymio('prox.comm.enable', 'Turns infrared messages on or off', { on: 1 }, (peripherals, on) => {
    peripherals.proxCommEnabled = valueOf(on) !== 0;
  }),
  queryNative('sd.open', 'Opens a file on the SD card; -1 closes it', { number: 1, status: 1 }),
  queryNative('sd.write', 'Writes to the open file', { data: ANY, written: 1 }),
  thymio('sd.read', 'Reads from the open file', { data: ANY, read: 1 }, (peripherals, data, read) =>
    peripherals.callMedia({ name: 'sd.read', words: [data.length] }, ([count = 0, ...found]) => {
      data.set(found);
      read.fill(count);
    }),
  ),
  queryNative('sd.seek', 'Goes to this word of the open file', { position: 1, status: 1 }),
];

const FIRMWARE_11_NATIVES = [
  queryNative('sound.duration', 'Gives a recording’s length in tenths of a second', {
    number: 1,
    duration: 1,
  }),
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
