import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { PlaybackView } from '../../servers/web/protocol.js';
import { command, newestOnly } from '../api/requests.js';
import { Flags } from './flags.js';
import { Callout } from './parts.js';
import { formatTime } from './words.js';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];

const sendSeek = newestOnly();

export function togglePause({ paused }: PlaybackView): void {
  void command('PUT', 'playback', { paused: !paused });
}

/** Pause, seek, speed, marks and stops, shown only for a recording. */
export function ReplayBar({ playback, time }: { playback: PlaybackView; time: number }): VNode {
  const slider = useRef<HTMLInputElement>(null);
  /** Until the daemon shows it. */
  const [wanted, setWanted] = useState<number>();
  const seek = async (to: number): Promise<void> => {
    setWanted(to);
    await sendSeek('playback', { time: to });
    setWanted((newest) => (newest === to ? undefined : newest));
  };
  const mark = playback.marks.findLast((each) => each.time <= time);
  const isHeld = slider.current?.matches(':active');
  return (
    <div id="replay">
      {playback.notes.length > 0 && (
        <Callout id="replay-notes" tone="warn">
          {playback.notes.join(' ')}
        </Callout>
      )}
      {playback.marks.length > 0 && (
        <p id="replay-mark" title={mark?.label}>
          <small>{mark ? `Mark at ${formatTime(mark.time)}` : 'Before the first mark'}</small> {mark?.label}
        </p>
      )}
      <button id="play" onClick={() => togglePause(playback)}>
        {playback.paused ? 'Play' : 'Pause'}
      </button>
      <div id="timeline">
        <Flags
          playback={playback}
          time={time}
          width={slider.current?.clientWidth ?? 0}
          onSeek={(to) => void seek(to)}
        />
        <input
          id="seek"
          ref={slider}
          type="range"
          min={playback.start}
          max={playback.end}
          step="any"
          value={isHeld ? slider.current?.value : (wanted ?? time)}
          aria-label="Time"
          aria-valuetext={formatTime(time)}
          onInput={({ currentTarget }) => void seek(currentTarget.valueAsNumber)}
        />
      </div>
      <span id="replay-end">{formatTime(playback.end)}</span>
      <select
        id="replay-speed"
        aria-label="Speed"
        onChange={({ currentTarget }) =>
          void command('PUT', 'playback', { speed: Number(currentTarget.value) })
        }
      >
        {[...new Set([...SPEEDS, playback.speed])].map((speed) => (
          <option key={speed} value={speed} selected={speed === playback.speed}>
            {speed}×
          </option>
        ))}
      </select>
    </div>
  );
}
