import type { Profile } from '../robots/devices/profile.js';
import type { ModelName } from './model-names.js';

export interface ArenaOptions {
  readonly seed: number;
  readonly noise: boolean;
  /** Without it, Enki's. */
  readonly model?: ModelName;
  /** For the realistic model: by robot's name, the profiles that stand in for drawn wheels. */
  readonly profiles?: ReadonlyMap<string, Profile>;
}
