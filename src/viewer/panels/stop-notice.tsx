import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ListedEvent } from '../../servers/web/events.js';
import { command, request } from '../api/requests.js';
import { mayManage } from '../class/identity.js';
import { t } from '../texts/viewer.js';
import { translated } from '../texts/sentences.js';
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
        {t('resume')}
      </button>
      {interrupted > 0 && (
        <button
          id="resume-programs"
          title="Start again the programs that it ended on virtual robots"
          onClick={() => void resumeWithPrograms()}
        >
          {t('resumeWith', { count: interrupted })}
        </button>
      )}
    </>
  );
  return (
    <Notice id="stopped" tone="bad" title={t('stopTitle')} button={buttons}>
      {joined(
        ' ',
        hasRunaways ? t('haltedInReach') : t('halted'),
        by && t('setBy', { by: translated(by) }),
        !mayManage() && t('teacherLifts'),
      )}
    </Notice>
  );
}
