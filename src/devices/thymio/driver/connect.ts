import type { GuardMemory } from '../../../aseba/guard/memory.js';
import type { Report } from '../../../aseba/guard/report.js';
import { sleep } from '../../../support/clock.js';
import { round } from '../../../support/numbers.js';
import type { Driver, DriverOptions } from '../../driver.js';
import { loadProfile, type Profile } from '../../profile.js';
import type { AsebaBus } from './bus.js';
import type { Channel } from './channel.js';
import { fetchReport } from './load-guard.js';
import { findOnlyNode, stopRobot } from './stop.js';
import { SENSORS_BLIND, ThymioDriver } from './thymio-driver.js';

/** In cm/s for one unit: 16.6 at its top target of 500. */
const PLAYGROUND_WHEEL_SCALE = 0.0332;

export interface ThymioOptions extends DriverOptions {
  /** May be left out where the link has only one node. */
  readonly nodeId?: number | undefined;
  /** The port's USB id says that it is no dongle. A profile may say so wrongly. */
  readonly isKnownCable?: boolean;
  /** The same device's last connection. */
  readonly previous?: Driver | undefined;
}

/** Stops the robot, and puts the dead-man's switch into its RAM. */
export async function connectThymio(
  bus: AsebaBus,
  { profile, nodeId, previous, isKnownCable }: ThymioOptions,
): Promise<Driver> {
  const release = bus.hold();
  let channel: Channel | undefined;
  try {
    channel = bus.open(nodeId ?? (await findOnlyNode(bus, profile.radio !== true, previous)));
    const memory = await stopRobot(channel, nodeId !== undefined && !isKnownCable, previous);
    const leftBehind = await readLeftBehind(channel, memory);
    const description = await nameOf(channel, memory);
    const driver = new ThymioDriver({ channel, memory, description, leftBehind }, suitedTo(memory, profile));
    await driver.start();
    await sleep(channel.clock, SENSORS_BLIND);
    return driver;
  } catch (error) {
    await channel?.close();
    throw error;
  } finally {
    await release();
  }
}

/** An old guard that still had orders to drive was stopped before it had counted all of the travel. */
async function readLeftBehind(channel: Channel, memory: GuardMemory): Promise<Report | undefined> {
  const [key, left, right] = await channel.fetch('when asked for its last orders', memory.at.key, 3);
  const report = await fetchReport(channel, memory);
  return key === report?.trips && (left !== 0 || right !== 0) ? undefined : report;
}

/**
 * The playground's Thymio is a little faster than the shipped profile says. Clients rely on the targets that are sent,
 * so only the odometer allows for that, by a field that a profile which is measured from this one keeps.
 */
function suitedTo({ isSimulated, motorPeriod }: GuardMemory, profile: Profile): Profile {
  const { wheelScale } = profile;
  if (!isSimulated || wheelScale !== loadProfile('thymio2').wheelScale) return profile;
  return { motorPeriod: round((motorPeriod * PLAYGROUND_WHEEL_SCALE) / wheelScale, 6), ...profile };
}

async function nameOf(channel: Channel, memory: GuardMemory): Promise<string> {
  const address = memory.addressOf('_fwversion');
  const [version] =
    address === undefined ? [] : await channel.fetch('when asked for its firmware', address, 1);
  return `Thymio II, firmware ${version ?? 'unknown'}, node ${channel.nodeId}`;
}
