import { EPUCK } from './epuck/kind.js';
import type { RobotKind } from './kind.js';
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
