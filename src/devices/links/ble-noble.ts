import { existsSync, readdirSync } from 'node:fs';
import type { EventEmitter } from 'node:events';
import { Failure, messageOf } from '../../support/errors.js';
import { hciBindings, loadFromNoble } from './ble-bindings.js';

// The part of noble that is used here. The package is optional, so the build cannot lean on its types.

export interface Characteristic extends EventEmitter<{ data: [bytes: Buffer] }> {
  readonly uuid: string;
  readonly properties: readonly string[];
  subscribeAsync(): Promise<void>;
  writeAsync(bytes: Buffer, withoutResponse: boolean): Promise<void>;
}

export interface Service {
  readonly uuid: string;
  discoverCharacteristicsAsync(uuids: string[]): Promise<Characteristic[]>;
}

export interface Peripheral extends EventEmitter<{ disconnect: [reason: unknown] }> {
  readonly id: string;
  /** Empty on macOS, which hides addresses. */
  readonly address: string;
  readonly rssi: number;
  readonly state: string;
  readonly advertisement: { readonly localName?: string; readonly serviceUuids?: readonly string[] };
  connectAsync(): Promise<void>;
  cancelConnect(): void;
  disconnectAsync(): Promise<void>;
  discoverServicesAsync(uuids: string[]): Promise<Service[]>;
}

export interface Noble extends EventEmitter<{ stateChange: [state: string]; discover: [Peripheral] }> {
  readonly state: string;
  startScanningAsync(services: string[], allowDuplicates: boolean): Promise<void>;
  stopScanningAsync(): Promise<void>;
  stop(): void;
}

const KERNEL_ADAPTERS = '/sys/class/bluetooth';
const NO_ADAPTER = 'there is no Bluetooth LE adapter. Plug one in, or set BLUETOOTH_HCI_SOCKET_UART_PORT.';

/** Why an adapter that did not come up is in this state, and what to do. */
export function explainAdapterState(state: string): string {
  if (state === 'unauthorized') {
    return 'no permission to use the Bluetooth adapter. Run: sudo setcap cap_net_raw+eip "$(readlink -f "$(which node)")", or give the service CAP_NET_RAW.';
  }
  const port = process.env.BLUETOOTH_HCI_SOCKET_UART_PORT;
  if (port) {
    return `no Bluetooth adapter answers on ${port}. Check BLUETOOTH_HCI_SOCKET_UART_PORT, and that you may open the port and no other program holds it.`;
  }
  return state === 'unsupported'
    ? NO_ADAPTER
    : 'the Bluetooth adapter is off. Run: rfkill unblock bluetooth; bluetoothctl power on.';
}

/** Loads noble and starts a new instance of it. See `hciBindings` for `onlyToListen`. */
export async function startNoble({ onlyToListen = false } = {}): Promise<Noble> {
  if (lacksAdapter()) throw new Failure(NO_ADAPTER);
  try {
    const noble = await (process.platform === 'linux' ? nobleOverHci(onlyToListen) : nobleOverTheSystem());
    const ours = process.listeners('SIGINT');
    // Reading the state starts it, here and now, so that what it throws is caught.
    void noble.state;
    // Its SIGINT handler would end the process before the robots have been stopped.
    for (const listener of process.listeners('SIGINT')) {
      if (!ours.includes(listener)) process.off('SIGINT', listener);
    }
    return noble;
  } catch (error) {
    throw new Failure(
      `Bluetooth LE needs the package noble, which does not load (${messageOf(error).split('\n')[0]}). Install robobridge again with its optional dependencies.`,
    );
  }
}

/** noble's D-Bus binding throws where nobody can catch it. */
async function nobleOverHci(onlyToListen: boolean): Promise<Noble> {
  const Instance = await loadFromNoble<new (bindings: object) => Noble>('lib/noble.js');
  return new Instance(await hciBindings(onlyToListen));
}

async function nobleOverTheSystem(): Promise<Noble> {
  return (await loadFromNoble<(kind: string) => Noble>('lib/resolve-bindings.js'))('default');
}

/** Without an adapter, noble would flip between two states for ever and warn at each flip. */
function lacksAdapter(): boolean {
  const usesKernel =
    process.platform === 'linux' &&
    !process.env.BLUETOOTH_HCI_SOCKET_UART_PORT &&
    !process.env.BLUETOOTH_HCI_SOCKET_FORCE_USB;
  return usesKernel && (!existsSync(KERNEL_ADAPTERS) || readdirSync(KERNEL_ADAPTERS).length === 0);
}
