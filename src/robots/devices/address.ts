import { resolve } from 'node:path';
import { InputError } from '../../support/errors.js';
import { didYouMean, quote } from '../../support/text.js';
import { loadProfile, type Profile, shippedProfileNames } from './profile.js';
import { SENSOR_MODES, type SensorMode } from './sensor-mode.js';

export type Address =
  | { readonly kind: 'serial'; readonly path: string }
  | { readonly kind: 'tcp'; readonly host: string; readonly port: number }
  | { readonly kind: 'ble'; readonly addressOrName: string }
  | { readonly kind: 'emulated' };

/** One `--device [ROBOT=]ADDRESS[?SETTINGS]`. */
export interface DeviceSpec {
  readonly robot?: string;
  readonly address: Address;
  /** The address as it was typed, with the node id if there is one. For the log and the state. */
  readonly label: string;
  readonly node?: number;
  readonly profile?: Profile;
  readonly sensors?: SensorMode;
  readonly edgeStop?: boolean;
}

const SETTINGS = ['node', 'profile', 'sensors', 'edge'];
const FORMS = 'Give a serial path such as /dev/ttyACM0, tcp://HOST:PORT, ble:ADDRESS-OR-NAME or emulated.';
/** Aseba keeps 0 for the host and 65535 for no node. */
const HIGHEST_NODE_ID = 0xfffe;

/** Relative paths count from `folder`. */
export function parseDeviceSpec(text: string, folder = '.'): DeviceSpec {
  const refuse = (reason: string): never => {
    throw new InputError(`The device ${quote(text)} ${reason}`);
  };
  const [target = '', ...queries] = text.split('?');
  const equals = target.lastIndexOf('=');
  const robot = equals < 0 ? undefined : target.slice(0, equals);
  const written = target.slice(equals + 1).trim();
  if (robot === '') refuse('has no robot name before its "=".');

  // Split by hand: URL decoding would spoil a path that holds + or %.
  const settings = new Map<string, string>();
  for (const setting of queries.flatMap((query) => query.split('&')).filter(Boolean)) {
    const [key = '', ...value] = setting.split('=');
    if (!SETTINGS.includes(key)) {
      refuse(
        `has the unknown setting ${quote(key)}.${didYouMean(key, SETTINGS)} There are ${SETTINGS.join(', ')}.`,
      );
    }
    if (settings.has(key)) refuse(`sets ${key} twice. Remove one.`);
    settings.set(key, value.join('='));
  }
  const read = <Value>(
    key: string,
    expected: string,
    parse: (value: string) => Value | undefined,
  ): Value | undefined => {
    const value = settings.get(key);
    if (value === undefined) return undefined;
    return parse(value) ?? refuse(`has ${key}=${quote(value)}, but that must be ${expected}.`);
  };

  const node = read('node', `a whole number from 1 to ${HIGHEST_NODE_ID}`, (id) =>
    countUpTo(HIGHEST_NODE_ID, id),
  );
  return {
    robot,
    address:
      parseAddress(written, folder) ?? refuse(`is no address.${didYouMean(written, ['emulated'])} ${FORMS}`),
    label: node === undefined ? written : `${written}?node=${node}`,
    node,
    profile: read('profile', 'a profile’s name or file', (name) => findProfile(name, folder)),
    sensors: read('sensors', SENSOR_MODES.join(' or '), (mode) =>
      SENSOR_MODES.find((known) => known === mode),
    ),
    edgeStop: read('edge', 'on or off', (edge) => (['on', 'off'].includes(edge) ? edge === 'on' : undefined)),
  };
}

function parseAddress(text: string, folder: string): Address | undefined {
  if (text.toLowerCase() === 'emulated') return { kind: 'emulated' };
  if (/^tcp:/i.test(text)) {
    const [, bracketed, plain, digits = ''] =
      /^tcp:\/\/(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d+)\/?$/i.exec(text) ?? [];
    const [host, port] = [bracketed ?? plain, countUpTo(0xffff, digits)];
    return host && port ? { kind: 'tcp', host, port } : undefined;
  }
  if (/^ble:/i.test(text)) {
    const addressOrName = text.replace(/^ble:(\/\/)?/i, '');
    return addressOrName ? { kind: 'ble', addressOrName } : undefined;
  }
  const isMistyped = text === '' || text.includes('://') || didYouMean(text, ['emulated']) !== '';
  return isMistyped ? undefined : { kind: 'serial', path: resolve(folder, text) };
}

function countUpTo(highest: number, text: string): number | undefined {
  return /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= highest ? Number(text) : undefined;
}

function findProfile(name: string, folder: string): Profile | undefined {
  if (name === '') return undefined;
  return loadProfile(folder === '.' || shippedProfileNames().includes(name) ? name : resolve(folder, name));
}
