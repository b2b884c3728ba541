import type { SerialPortInfo, UsbId } from './links/serial-ports.js';
import type { PhysicalKind } from './kind.js';
import { physicalKinds } from './registry.js';
import type { DriverModule, PortFinding } from './driver-module.js';
import { loadProfile, type Profile, shippedProfileNames } from './profile.js';

export interface LoadedKind extends PhysicalKind {
  readonly type: string;
  readonly driver: DriverModule;
}

/** All kinds, since any of them may turn up at any port. */
export function loadKinds(): Promise<LoadedKind[]> {
  const load = async (kind: PhysicalKind): Promise<LoadedKind> => ({
    ...kind,
    type: kind.model.type,
    driver: await kind.hardware.loadDriver(),
  });
  return Promise.all(physicalKinds().map(load));
}

export function recognisePort(
  kinds: readonly LoadedKind[],
  port: Pick<SerialPortInfo, 'path' | 'usb'>,
): (PortFinding & { readonly kind: LoadedKind }) | undefined {
  for (const kind of kinds) {
    const finding = kind.driver.recognisePort?.(port);
    if (finding) return { ...finding, kind };
  }
  return undefined;
}

let shipped: Profile[] | undefined;

export function shippedProfiles(): Profile[] {
  return (shipped ??= shippedProfileNames().map(loadProfile));
}

export function profileByUsbId({ vendor, product }: UsbId): Profile | undefined {
  return shippedProfiles().find(({ usb }) =>
    usb?.some((id) => id.vendor === vendor && id.product === product),
  );
}

/** There are two for the service abf0. */
export function profilesByService(services: readonly string[]): Profile[] {
  return shippedProfiles().filter(({ ble }) => ble && services.includes(ble.service));
}
