import { LED_NATIVE_NAMES, LED_NATIVES } from '../leds.js';
import { assign, branch, callNative, type Code, compute, constant, load } from './assembler.js';
import type { GuardMemory } from './memory.js';

/**
 * All that the host can have a robot do besides driving and lighting LEDs. A call names one by its position.
 * `math.copy` moves a part of a wave form, which is too long for one message, to the offset in its first word.
 */
export const GUARD_FUNCTIONS = [
  'sound.system',
  'sound.play',
  'sound.replay',
  'sound.record',
  'sound.freq',
  'sound.duration',
  'math.copy',
  'sound.wave',
  'sd.open',
  'sd.seek',
  'sd.write',
  'sd.read',
] as const;
export type GuardFunction = (typeof GUARD_FUNCTIONS)[number];

/** The host repeats a call until a report shows its id, and the guard carries it out once. */
export function carryOutCall(memory: GuardMemory): Code {
  const { at } = memory;
  const cases = GUARD_FUNCTIONS.map((name, position) => {
    const index = memory.nativeIndex(name);
    if (index === undefined) return [];
    const call = callNative(index, ...argumentsOf(memory, name));
    return branch([load(at.callFunction), 'equal', constant(position)], [call]);
  });
  return branch(
    [load(at.callId), 'notEqual', load(at.callDone)],
    [assign(at.callDone, load(at.callId)), assign(at.callResult, constant(0)), ...cases],
  );
}

function argumentsOf({ at }: GuardMemory, name: GuardFunction): [addresses: Code[], length?: Code] {
  const [data, second] = [constant(at.callData), constant(at.callData + 1)];
  const [result, buffer, length] = [constant(at.callResult), constant(at.buffer), load(at.callLength)];
  switch (name) {
    case 'sound.freq':
      return [[data, second]];
    case 'math.copy':
      return [[compute('add', buffer, load(at.callData)), second], length];
    case 'sound.wave':
      return [[buffer]];
    case 'sound.duration':
    case 'sd.open':
    case 'sd.seek':
      return [[data, result]];
    case 'sd.write':
      return [[data, result], length];
    case 'sd.read':
      return [[buffer, result], length];
    default:
      return [[data]];
  }
}

/**
 * Natives are the only way to set LEDs on every firmware. A call ends the robot's own display on those LEDs,
 * so only the natives that have their bit in `ledsToSet` are called.
 */
export function showLeds(memory: GuardMemory): Code {
  const { at } = memory;
  let argument = at.leds;
  const calls = LED_NATIVE_NAMES.map((name, bit) => {
    const addresses = LED_NATIVES[name].map(() => constant(argument++));
    const index = memory.nativeIndex(name);
    const isSet = compute('bitAnd', load(at.ledsToSet), constant(1 << bit));
    return index === undefined
      ? []
      : branch([isSet, 'notEqual', constant(0)], [callNative(index, addresses)]);
  });
  return branch([load(at.ledsToSet), 'notEqual', constant(0)], [...calls, assign(at.ledsToSet, constant(0))]);
}
