import { GuardMemory } from '../../../aseba/guard/memory.js';
import type { MessageBody } from '../../../aseba/messages.js';
import { Failure } from '../../../support/errors.js';
import type { Driver } from '../../driver.js';
import { type AsebaBus, CABLED_NODE } from './bus.js';
import { type Channel, HOST_PROTOCOL } from './channel.js';
import { describeNode } from './describe.js';
import { ThymioDriver } from './thymio-driver.js';

/** Seconds to wait for a first node. */
const DISCOVERY = 1.5;
/** Seconds in which a robot in an endless handler takes two messages, if a step takes 10 microseconds. */
const TWO_LONGEST_PASSES = 1.4;
/** Seconds. A robot that takes longer to answer is busy. */
const PROMPT_ANSWER = 0.15;

/**
 * Stops the program and the wheels of one node, or of every node that answers. The bus is then closed,
 * unless someone else uses it.
 */
export async function stopThymios(bus: AsebaBus, nodeId?: number, isCable = false): Promise<void> {
  const release = bus.hold();
  if (nodeId === undefined && isCable) await interruptCabledRobot(bus);
  else if (nodeId === undefined) bus.send(...interruption(CABLED_NODE));
  const nodeIds = nodeId === undefined ? await bus.discover(DISCOVERY) : [nodeId];
  const outcomes = await stopEach(bus, nodeIds, nodeId !== undefined && !isCable);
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

function stopEach(
  bus: AsebaBus,
  nodeIds: number[],
  mayBeAsleep = false,
): Promise<PromiseSettledResult<void>[]> {
  return Promise.allSettled(
    nodeIds.map(async (id) => {
      const channel = bus.open(id);
      await stopRobot(channel, mayBeAsleep).finally(() => channel.close());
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

/** On a cable, the robot's program is ended on the way. */
export async function findOnlyNode(bus: AsebaBus, isCable: boolean, previous?: Driver): Promise<number> {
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

/**
 * A stored program starts as the port opens, and may be driving already. A wireless robot that was just switched on
 * is asleep: it hears nothing until it has been called for with ListNodes.
 */
export async function stopRobot(
  channel: Channel,
  mayBeAsleep: boolean,
  previous?: Driver,
): Promise<GuardMemory> {
  const stage = 'when told to stop';
  // One that answers anything is still working through earlier messages.
  const heard: unknown[] = [];
  channel.once('message', (message) => heard.push(message));
  const call = (): MessageBody[] =>
    mayBeAsleep && heard.length === 0 ? [{ type: 'listNodes', version: HOST_PROTOCOL }] : [];
  const stop = (): Promise<unknown> =>
    channel.insist(stage, (seconds) =>
      channel.ask(
        [...call(), ...interruption(channel.nodeId, previous)],
        seconds,
        ({ type }) => type === 'executionState' || undefined,
      ),
    );
  await stop().catch((error: Error) => (heard.length > 0 ? stop() : Promise.reject(error)));
  const description = await describeNode(channel, (targets) => channel.send(channel.write(targets, [0, 0])));
  const memory = new GuardMemory(description);
  await channel.writeSurely(stage, memory.real.targets, [0, 0]);
  return memory;
}
