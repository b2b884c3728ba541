import { randomInt } from 'node:crypto';
import { guardProgram, type GuardSettings } from '../../../aseba/guard/guard.js';
import type { GuardMemory } from '../../../aseba/guard/memory.js';
import { freshBlock, readReport, type Report } from '../../../aseba/guard/report.js';
import { type MessageBody, type MessageOf, STEP_MODE } from '../../../aseba/messages.js';
import { EMPTY_PROGRAM } from '../../../aseba/opcodes.js';
import type { Channel } from './channel.js';
import { upload } from './upload.js';

const STAGE = 'while its dead-man’s switch was set up';
/** The radio loses messages, but closing must end soon. */
const UNLOAD = { tries: 4, seconds: 0.12 };

/** Stops whatever runs on the robot and then its wheels, and makes sure of both. */
export async function stopProgram(channel: Channel, memory: GuardMemory): Promise<void> {
  await channel.request(STAGE, [channel.command('stop')], 'executionState', isStepping);
  await channel.writeSurely(STAGE, memory.real.targets, [0, 0]);
}

/** What an earlier guard wrote last, if that is still in the robot's memory. */
export async function fetchReport(channel: Channel, memory: GuardMemory): Promise<Report | undefined> {
  return readReport(memory, await channel.fetch(STAGE, memory.reportStart, memory.reportSize));
}

/** Puts a new guard into the RAM of a stopped robot and runs it. Gives its report from before its first run. */
export async function loadGuard(
  channel: Channel,
  memory: GuardMemory,
  settings: GuardSettings & { readonly isRadio: boolean },
): Promise<Report> {
  const { at, start, reportStart } = memory;
  await upload(channel, guardProgram(memory, settings), settings.isRadio);
  // Only some firmware clears the variables at a reset.
  const block = freshBlock(memory, randomInt(1, 0x8000));
  const [ownWords, report] = [block.slice(0, reportStart - start), block.slice(reportStart - start)];
  await channel.writeSurely(STAGE, start, ownWords);
  await channel.writeSurely(STAGE, reportStart, report);
  await channel.writeSurely(STAGE, at.ledsToSet, new Array<number>(at.callFunction - at.ledsToSet).fill(0));
  await channel.request(STAGE, [channel.command('run')], 'executionState', (state) => !isStepping(state));
  const first = readReport(memory, report);
  if (!first) throw new RangeError('A fresh report fails its own check.');
  return first;
}

/**
 * Takes the guard out of a robot that was told to brake, since it would hold the wheels against the next tool.
 * From firmware 10 this also zeroes the targets, and gives the LEDs back to the sensors. It waits for the receipt,
 * because a robot drops what it has not read when its port closes.
 */
export async function unloadGuard(channel: Channel, memory: GuardMemory): Promise<void> {
  const request: MessageBody[] = [
    { type: 'setBytecode', target: channel.nodeId, start: 0, words: EMPTY_PROGRAM },
    channel.write(memory.real.targets, [0, 0]),
    channel.read(memory.real.targets, 2),
  ];
  for (let tries = 0, isUnloaded = false; tries < UNLOAD.tries; tries++) {
    const isDone = await channel.ask(request, UNLOAD.seconds, (reply) => {
      isUnloaded ||= reply.type === 'executionState';
      return (isUnloaded && reply.type === 'variables' && reply.start === memory.real.targets) || undefined;
    });
    if (isDone) return;
  }
}

function isStepping({ flags }: MessageOf<'executionState'>): boolean {
  return (flags & STEP_MODE) !== 0;
}
