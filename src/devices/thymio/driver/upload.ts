import type { Code } from '../../../aseba/guard/assembler.js';
import { HANDLER_ACTIVE, MAX_WORDS_PER_MESSAGE, type MessageBody } from '../../../aseba/messages.js';
import { EMPTY_PROGRAM } from '../../../aseba/opcodes.js';
import { type Channel, SHORT_MESSAGE_WORDS } from './channel.js';

const STAGE = 'while its program was loaded';
/** Reads of this many different addresses take turns as markers. */
const MARKERS = 32;

/**
 * Puts a program into the robot's RAM, and leaves it reset and not running.
 *
 * Bytecode cannot be read back, and a chunk's only receipt is a state message like any other. So the event
 * table stays empty until the end, which keeps the VM from sending such messages of its own, and a read after
 * each chunk marks the point by which its receipt must have come.
 */
export async function upload(channel: Channel, program: Code, isRadio: boolean): Promise<void> {
  let marker = 0;
  const exchange = (message: MessageBody, isReceipt: (flags: number) => boolean): Promise<true> =>
    channel.insist(STAGE, async (seconds) => {
      const start = marker++ % MARKERS;
      let received = false;
      const answer = await channel.ask([message, channel.read(start, 1)], seconds, (reply) => {
        if (reply.type === 'executionState' && isReceipt(reply.flags)) received = true;
        return reply.type === 'variables' && reply.start === start && reply.values.length === 1
          ? received
          : undefined;
      });
      return answer === true ? answer : undefined;
    });
  const chunk = (start: number, words: Code): MessageBody => ({
    type: 'setBytecode',
    target: channel.nodeId,
    start,
    words,
  });

  await channel.sendUnanswered(STAGE, { type: 'clearAllBreakpoints', target: channel.nodeId });
  const withoutEvents = [...EMPTY_PROGRAM, ...program.slice(1)];
  const size = isRadio ? SHORT_MESSAGE_WORDS : MAX_WORDS_PER_MESSAGE;
  for (let start = 0; start < program.length; start += size) {
    const words = withoutEvents.slice(start, start + size);
    await exchange(chunk(start, words), (flags) => (flags & HANDLER_ACTIVE) === 0);
  }
  await exchange(chunk(0, program.slice(0, 1)), () => true);
}
