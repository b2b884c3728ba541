import type { RailwayVerdict } from '../railway/snapshot.js';
import type { Profile } from '../devices/profile.js';
import type { ModelName } from './model-names.js';

export interface ArenaOptions {
  readonly seed: number;
  readonly noise: boolean;
  /** Centimetres kept between real robots. */
  readonly margin?: number;
  /** Without it, Enki's. */
  readonly model?: ModelName;
  /** For the realistic model: by robot's name, the profiles that stand in for drawn wheels. */
  readonly profiles?: ReadonlyMap<string, Profile>;
  /** Is told when a game ends on the railway at this place in the world file. */
  readonly onVerdict?: (index: number, verdict: RailwayVerdict) => void;
}
