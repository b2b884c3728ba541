import { GuardMemory } from '../../../aseba/guard/memory.js';
import type { Report } from '../../../aseba/guard/report.js';
import type { MessageBody } from '../../../aseba/messages.js';
import { sleep } from '../../../support/clock.js';
import { Failure } from '../../../support/errors.js';
import { round } from '../../../support/numbers.js';
import type { Driver, DriverOptions } from '../../devices/driver.js';
import { loadProfile, type Profile } from '../../devices/profile.js';
import { type AsebaBus, CABLED_NODE } from './bus.js';
import type { Channel } from './channel.js';
import { describeNode } from './describe.js';
import { fetchReport } from './load-guard.js';
import { SENSORS_BLIND, ThymioDriver } from './thymio-driver.js';

/** Seconds to wait for a first node. */
const DISCOVERY = 1.5;
/** Seconds in which a robot in an endless handler takes two messages, if a step takes 10 microseconds. */
const TWO_LONGEST_PASSES = 1.4;
/** Seconds. A robot that takes longer to answer is busy. */
const PROMPT_ANSWER = 0.15;
const PLAYGROUND_WHEEL_SCALE = 0.0332;

export interface ThymioOptions extends DriverOptions {
  /** May be left out where the link has only one node. */
  readonly nodeId?: number | undefined;
  /** The same device's last connection. */
  readonly previous?: Driver | undefined;
}

/** Stops the robot, and puts the dead-man's switch into its RAM. */
export async function connectThymio(
  bus: AsebaBus,
  { profile, nodeId, previous }: ThymioOptions,
): Promise<Driver> {
  const release = bus.hold();
  let channel: Channel | undefined;
  try {
    channel = bus.open(nodeId ?? (await findOnlyNode(bus, profile.radio !== true, previous)));
    const memory = await stopRobot(channel, previous);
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

/**
 * Stops the program and the wheels of one node, or of every node that answers. The bus is then closed,
 * unless someone else uses it.
 */
export async function stopThymios(bus: AsebaBus, nodeId?: number, isCable = false): Promise<void> {
  const release = bus.hold();
  if (nodeId === undefined && isCable) await interruptCabledRobot(bus);
  else if (nodeId === undefined) bus.send(...interruption(CABLED_NODE));
  const nodeIds = nodeId === undefined ? await bus.discover(DISCOVERY) : [nodeId];
  const outcomes = await stopEach(bus, nodeIds);
  await release();
  if (nodeIds.length === 0) throw noRobot();
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

/**
 * Ends a node's program. That may be a guard, so the wheels must stop with it, before a description tells where their
 * targets are. From firmware 10 a reset does both. But it clears the guard's odometer, which a later connection
 * wants, and that one knows the address.
 */
function interruption(target: number, previous?: Driver): MessageBody[] {
  const start = previous instanceof ThymioDriver ? previous.targetsAddressOf(target) : undefined;
  if (start === undefined) return [{ type: 'reset', target }];
  return [
    { type: 'stop', target },
    { type: 'setVariables', target, start, values: [0, 0] },
  ];
}

function stopEach(bus: AsebaBus, nodeIds: number[]): Promise<PromiseSettledResult<void>[]> {
  return Promise.allSettled(
    nodeIds.map(async (id) => {
      const channel = bus.open(id);
      await stopRobot(channel).finally(() => channel.close());
    }),
  );
}

/**
 * Ends a stored program ahead of the search for nodes, whose calls a busy robot would take first, one by one.
 * A robot with a radio keeps its id on a cable too, and must first say it. Gives the ids that were told to stop.
 */
async function interruptCabledRobot(bus: AsebaBus, previous?: Driver): Promise<number[]> {
  bus.send(...interruption(CABLED_NODE, previous));
  const calledAt = bus.clock.now();
  const target = (await bus.firstToAnswer(TWO_LONGEST_PASSES)) ?? CABLED_NODE;
  if (target === CABLED_NODE || bus.clock.now() - calledAt < PROMPT_ANSWER) return [CABLED_NODE];
  bus.send(...interruption(target, previous));
  return [CABLED_NODE, target];
}

async function findOnlyNode(bus: AsebaBus, isCable: boolean, previous?: Driver): Promise<number> {
  const interrupted = isCable ? await interruptCabledRobot(bus, previous) : [];
  const nodeIds = await bus.discover(DISCOVERY);
  const [first, second] = nodeIds;
  if (first === undefined) throw noRobot();
  if (second === undefined) return first;
  // Old firmware leaves the wheels turning when its program is ended.
  await stopEach(
    bus,
    nodeIds.filter((id) => interrupted.includes(id)),
  );
  throw new Failure(
    `several robots answer, with the node ids ${nodeIds.join(', ')}. Choose one by adding ?node=ID to the address.`,
  );
}

function noRobot(): Failure {
  return new Failure('no Thymio answers. Check that the robot is switched on, and paired if it is wireless.');
}

/** A stored program starts as the port opens, and may be driving already. */
async function stopRobot(channel: Channel, previous?: Driver): Promise<GuardMemory> {
  const stage = 'when told to stop';
  const stop = (): Promise<unknown> =>
    channel.request(stage, interruption(channel.nodeId, previous), 'executionState');
  // One that answers anything is still working through earlier messages.
  const heard: unknown[] = [];
  channel.once('message', (message) => heard.push(message));
  await stop().catch((error: Error) => (heard.length > 0 ? stop() : Promise.reject(error)));
  const description = await describeNode(channel, (targets) => channel.send(channel.write(targets, [0, 0])));
  const memory = new GuardMemory(description);
  await channel.writeSurely(stage, memory.real.targets, [0, 0]);
  return memory;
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
