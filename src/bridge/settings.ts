import type { Profile } from '../devices/profile.js';
import type { SensorMode } from '../devices/sensor-mode.js';
import type { ModelName } from '../arena/model-names.js';
import type { Pose } from '../geometry/pose.js';
import type { Clock } from '../support/clock.js';
import type { Log } from '../support/log.js';
import type { ContactLaw } from '../world/world.js';

export interface BridgeSettings {
  readonly seed: number;
  readonly noise: boolean;
  readonly model: ModelName;
  /** In place of the world's. */
  readonly contacts?: ContactLaw | undefined;
  readonly sensors: SensorMode;
  /** By a virtual robot's name: the calibrated robot whose wheels it has under the realistic model. */
  readonly profiles?: ReadonlyMap<string, Profile>;
  /** Seconds; 0 means no limit. */
  readonly commandTimeout: number;
  readonly fixTimeout: number;
  /** Centimetres kept between physical robots. */
  readonly margin: number;
  readonly edgeStop: boolean;
}

export const DEFAULT_SETTINGS: BridgeSettings = {
  seed: 1,
  noise: true,
  model: 'enki',
  sensors: 'world',
  commandTimeout: 5,
  fixTimeout: 0,
  margin: 2,
  edgeStop: true,
};

/** Where the last run left a real robot. */
export interface SavedPose {
  readonly robot: string;
  /** The label of its device. Another robot under the same name may be anywhere. */
  readonly device: string;
  readonly pose: Pose;
  /** It was moving, or had moved unseen. */
  readonly isUncertain: boolean;
  /** From the start of this run. A robot that is reached later may have been put anywhere. */
  readonly secondsLeft: number;
}

export interface BridgeOptions extends BridgeSettings {
  readonly savedPoses?: readonly SavedPose[];
  readonly clock: Clock;
  readonly log: Log;
}
