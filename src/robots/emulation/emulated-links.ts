import type { DeviceSpec } from '../devices/address.js';
import type { DeviceType } from '../devices/device.js';
import { EMULATOR_STEP, type Emulator } from './emulator.js';
import { EmulatedEpuck } from '../epuck/emulator/epuck.js';
import { EmulatedThymio } from '../thymio/emulator/thymio.js';
import type { Link } from '../../links/link.js';
import { MemoryCable } from '../../links/memory-cable.js';
import type { Clock } from '../../support/clock.js';
import { pace } from '../../support/pacer.js';

/** Keeps the emulators in this list running for as long as the process does. */
export function runEmulators(clock: Clock, emulators: readonly Emulator[]): void {
  pace(clock, { period: EMULATOR_STEP, step: () => emulators.forEach((emulator) => emulator.step()) });
}

/** Opens the cable to the robot of a `--device emulated`, which is made the first time and then lives on. */
export function emulatedLinks(
  clock: Clock,
  seed: number,
  typeOf: (spec: DeviceSpec) => DeviceType | undefined,
): (spec: DeviceSpec) => Link {
  const emulators: Emulator[] = [];
  const cables = new Map<DeviceSpec, MemoryCable>();

  function plugIn(spec: DeviceSpec): MemoryCable {
    const protocol = spec.profile?.protocol;
    const emulator =
      typeOf(spec) === 'epuck' && protocol !== 'aseba'
        ? new EmulatedEpuck({ protocol })
        : new EmulatedThymio({ nodeId: spec.node, seed: seed + emulators.length });
    if (emulators.push(emulator) === 1) runEmulators(clock, emulators);
    const cable = new MemoryCable(emulator, clock);
    cables.set(spec, cable);
    return cable;
  }

  return (spec) => (cables.get(spec) ?? plugIn(spec)).open();
}
