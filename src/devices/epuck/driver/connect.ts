import type { Link } from '../../links/link.js';
import type { Driver, DriverOptions } from '../../driver.js';
import { AsercomDriver } from './asercom-driver.js';
import { BleDriver } from './ble-driver.js';
import { WifiDriver } from './wifi-driver.js';

export interface EpuckOptions extends DriverOptions {
  /** Seconds to wait for the robot's first answer. */
  readonly patience?: number;
}

/** Stops the e-puck first, in the profile's protocol, and then identifies it. */
export function connectEpuck(link: Link, { patience = 2, ...options }: EpuckOptions): Promise<Driver> {
  const { protocol } = options.profile;
  const kind =
    protocol === 'epuck2-ble' ? BleDriver : protocol === 'epuck2-wifi' ? WifiDriver : AsercomDriver;
  return kind.connect(link, options, patience);
}
