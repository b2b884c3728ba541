import type { Description, Variable } from '../description.js';
import { payloadsBySensor } from '../prox-comm.js';
import { GROUND_SENSORS, type GuardMemory, layOut, PROXIMITY_SENSORS } from './memory.js';

/** The newest protocol that Aseba 1.6 accepts. */
const CLIENT_PROTOCOL = 5;

/** The extras in the orders of a woven program. A change in either count raises its event. */
const SHADOWS = {
  '_guard.taps': 1,
  '_guard.heard': 1,
  '_guard.message': 1,
  'prox.comm.rx._payloads': PROXIMITY_SENSORS,
  'prox.comm.rx._intensities': PROXIMITY_SENSORS,
  'prox.horizontal': PROXIMITY_SENSORS,
  'prox.ground.reflected': GROUND_SENSORS,
  'prox.ground.delta': GROUND_SENSORS,
  _id: 1,
};
type ShadowName = keyof typeof SHADOWS;

const SHADOW_WORDS = Object.values(SHADOWS).reduce((sum, size) => sum + size);
const OFFSETS = layOut(SHADOWS, 0);

export function shadowAddress({ at }: GuardMemory, name: ShadowName): number {
  return at.extras + OFFSETS[name];
}

/** What the arena shows to a program. */
export class Shadows {
  readonly #words = new Int16Array(SHADOW_WORDS);

  get words(): number[] {
    return Array.from(this.#words);
  }

  setReadings(proximity: readonly number[], ground: readonly number[]): void {
    this.#set('prox.horizontal', proximity);
    this.#set('prox.ground.reflected', ground);
    this.#set('prox.ground.delta', ground);
  }

  /** Every cabled robot is node 1 to its own firmware. */
  setNodeId(id: number): void {
    this.#set('_id', [id]);
  }

  hear(value: number, intensities: readonly number[]): void {
    this.#set('_guard.message', [value]);
    this.#set('prox.comm.rx._intensities', intensities);
    this.#set('prox.comm.rx._payloads', payloadsBySensor(value, intensities));
    this.#count('_guard.heard');
  }

  tap(): void {
    this.#count('_guard.taps');
  }

  /** A guard that was just loaded has seen no events. */
  forgetEvents(): void {
    this.#words.fill(0, 0, OFFSETS['prox.horizontal']);
  }

  #count(name: ShadowName): void {
    this.#set(name, [(this.#words[OFFSETS[name]] ?? 0) + 1]);
  }

  #set(name: ShadowName, values: readonly number[]): void {
    this.#words.set(values.slice(0, SHADOWS[name]).map(Math.round), OFFSETS[name]);
  }
}

/**
 * The robot's description with the shadows under the names of the firmware's variables, so that compilers
 * use them. Editors hide names that begin with an underscore.
 */
export function clientDescription(memory: GuardMemory, bytecodeSize: number): Description {
  const { at, description } = memory;
  const added: Variable[] = [
    { name: '_guard.scratch', size: at.wantedLeft - memory.start },
    { name: 'motor.left.target', size: 1 },
    { name: 'motor.right.target', size: 1 },
    { name: '_guard.state', size: at.extras - at.commOn },
    ...Object.entries(SHADOWS).map(([name, size]) => ({ name, size })),
  ];
  const renamed = description.variables.map(({ name, size }) => ({
    name: added.some((shadow) => shadow.name === name) ? `_real.${name}` : name,
    size,
  }));
  return { ...description, protocol: CLIENT_PROTOCOL, bytecodeSize, variables: [...renamed, ...added] };
}

/**
 * Whether a run of words touches any on which the guard relies. The sensors are not among them: a program may
 * overwrite those until their next reading, as on any robot.
 */
export function belongsToGuard(memory: GuardMemory, address: number, size: number): boolean {
  const { at, real, start } = memory;
  return (
    overlaps(address, size, real.targets, real.targets + 2) ||
    overlaps(address, size, start, at.wantedLeft) ||
    overlaps(address, size, at.commOn, shadowAddress(memory, '_guard.message') + 1)
  );
}

export function isShadowed({ at }: GuardMemory, address: number, size: number): boolean {
  return overlaps(address, size, at.extras, at.extras + SHADOW_WORDS);
}

function overlaps(address: number, size: number, from: number, to: number): boolean {
  return address < to && address + size > from;
}
