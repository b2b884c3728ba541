import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ListedEvent } from '../../servers/web/events.js';
import { command, request } from '../api/requests.js';
import { mayManage } from '../class/identity.js';
import { Notice } from './parts.js';
import { usePolling } from './polling.js';
import { joined } from './words.js';

const POLL_MILLISECONDS = 2000;

/** Says who set the emergency stop, and lets the teacher lift it. */
export function StopNotice({ isLive, hasRunaways }: { isLive: boolean; hasRunaways: boolean }): VNode {
  const [by, setBy] = useState<string>();
  const [interrupted, setInterrupted] = useState(0);
  usePolling(
    async () => {
      if (!isLive) return;
      const { events } = await request<{ events: ListedEvent[] }>('GET', 'events');
      setBy(
        events.flatMap((event) => (event.kind === 'safety' && event.robot === null ? [event.by] : [])).at(-1),
      );
      setInterrupted((await request<{ robots: string[] }>('GET', 'programs/interrupted')).robots.length);
    },
    POLL_MILLISECONDS,
    [],
  );
  const resumeWithPrograms = async (): Promise<void> => {
    if (await command('POST', 'resume')) await command('POST', 'programs/restart');
  };
  const buttons = mayManage() && (
    <>
      <button id="resume" class="live primary" onClick={() => void command('POST', 'resume')}>
        Resume
      </button>
      {interrupted > 0 && (
        <button
          id="resume-programs"
          title="Start again the programs that it ended on virtual robots"
          onClick={() => void resumeWithPrograms()}
        >
          Resume with {interrupted === 1 ? '1 program' : `${interrupted} programs`}
        </button>
      )}
    </>
  );
  return (
    <Notice id="stopped" tone="bad" title="Emergency stop." button={buttons}>
      {joined(
        ' ',
        hasRunaways ? 'Every robot within reach is halted.' : 'Every robot is halted.',
        by && `It was set by ${by}.`,
        !mayManage() && 'The teacher can lift it.',
      )}
    </Notice>
  );
}
