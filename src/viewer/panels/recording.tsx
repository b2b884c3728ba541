import type { VNode } from 'preact';
import type { RecordingState } from '../../bridge/recording-state.js';
import { command } from '../api/requests.js';
import { showMessage } from '../messages.js';
import { t } from '../texts/viewer.js';
import { Chip } from './parts.js';
import { formatTime } from './words.js';

/** Says whether the mark was made. */
export async function mark(label: string): Promise<boolean> {
  const isMade = await command('POST', 'mark', { label });
  if (isMade) showMessage(`Marked: ${label}`, { tone: 'good' });
  return isMade;
}

export function RecordingSign({ recording, time }: { recording: RecordingState; time: number }): VNode {
  const { state, file, bytes, fault } = recording;
  const isOn = state === 'recording';
  return (
    <>
      <span id="recording" title={fault ?? `${file}, ${(bytes / 1e6).toFixed(1)} MB`}>
        <Chip tone={isOn ? 'bad' : 'warn'}>
          {isOn && <i />}
          <span>{isOn ? t('recording') : t('notRecording')}</span>
        </Chip>
      </span>
      {isOn && (
        <button
          id="mark"
          class="teacher"
          title="Flag this moment in the recording"
          onClick={() => void mark(`at ${formatTime(time)}`)}
        >
          Mark
        </button>
      )}
    </>
  );
}
