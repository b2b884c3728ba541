import { EPUCK } from './epuck/kind.js';
import type { PhysicalKind, RobotKind } from './kind.js';
import { MARXBOT } from './marxbot/kind.js';
import { THYMIO } from './thymio/kind.js';

/** Every kind of robot. A new one is a folder beside this file, and an entry here. */
export const KINDS: RobotKind[] = [THYMIO, EPUCK, MARXBOT];

export function robotTypes(): string[] {
  return KINDS.map(({ model }) => model.type);
}

/** For a type that has been checked against `robotTypes`. */
export function kindOf(type: string): RobotKind {
  const kind = KINDS.find(({ model }) => model.type === type);
  if (!kind) throw new RangeError(`There is no kind of robot with the type ${type}.`);
  return kind;
}

export function runsAseba(type: string | undefined): boolean {
  return KINDS.some((kind) => kind.model.type === type && kind.runsAseba);
}

/** The kinds that a device can be. The first is what `--device emulated` is if nothing says otherwise. */
export function physicalKinds(): PhysicalKind[] {
  return KINDS.filter((kind): kind is PhysicalKind => kind.hardware !== undefined);
}

export function deviceTypes(): string[] {
  return physicalKinds().map(({ model }) => model.type);
}

export function protocolNames(): string[] {
  return physicalKinds().flatMap(({ hardware }) => Object.keys(hardware.protocols));
}

/** For a type that has been checked against `deviceTypes`. */
export function hardwareOf(type: string): PhysicalKind['hardware'] {
  const { hardware } = kindOf(type);
  if (!hardware) throw new RangeError(`A robot of the type ${type} can only be virtual.`);
  return hardware;
}
