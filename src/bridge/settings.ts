import type { SensorMode } from '../robots/devices/sensor-mode.js';
import type { Clock } from '../support/clock.js';
import type { Log } from '../support/log.js';

export interface BridgeSettings {
  readonly seed: number;
  readonly noise: boolean;
  readonly sensors: SensorMode;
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
  sensors: 'world',
  commandTimeout: 5,
  fixTimeout: 0,
  margin: 2,
  edgeStop: true,
};

export interface BridgeOptions extends BridgeSettings {
  readonly clock: Clock;
  readonly log: Log;
}
