import type { VNode } from 'preact';
import type { PlaybackView } from '../../servers/web/protocol.js';
import { formatTime } from './words.js';

/** In pixels. Moments that lie closer than the first share a flag. */
const NARROWEST = 34;
const WIDEST = 160;
/** A flag narrower than this has no room for words. */
const LEGIBLE = 56;
/** The slider's knob keeps this far from its ends. */
const INSET = 8;
const MOST_IN_TITLE = 10;

interface Moment {
  readonly time: number;
  readonly label: string;
  /** Where its flag leads, if not to its own time. */
  readonly seenAt?: number;
}

interface FlagsProps {
  readonly playback: PlaybackView;
  readonly time: number;
  /** Of the timeline, in pixels. */
  readonly width: number;
  readonly onSeek: (time: number) => void;
}

export function Flags(props: FlagsProps): VNode {
  const { marks, stops } = props.playback;
  const halts = stops.map(({ time, seenAt, robot, reason }) => ({
    time,
    seenAt,
    label: robot ? `${robot}: ${reason}` : reason,
  }));
  return (
    <>
      {marks.length > 0 && <FlagRow {...props} id="marks" tone="warn" moments={marks} />}
      {halts.length > 0 && <FlagRow {...props} id="stops" tone="bad" moments={halts} />}
    </>
  );
}

/** Each flag ends where the next begins. A shared one goes through its moments, a click for each. */
function FlagRow(props: FlagsProps & { id: string; tone: string; moments: readonly Moment[] }): VNode {
  const { playback, time, width, onSeek, id, tone, moments } = props;
  const flags: { left: number; moments: [Moment, ...Moment[]] }[] = [];
  for (const moment of moments.toSorted((a, b) => a.time - b.time)) {
    const share = (moment.time - playback.start) / (playback.end - playback.start || 1);
    const left = INSET + share * (width - 2 * INSET);
    const last = flags.at(-1);
    if (last && left - last.left < NARROWEST) last.moments.push(moment);
    else flags.push({ left, moments: [moment] });
  }
  return (
    <div id={id} class="flags" data-tone={tone}>
      {flags.map(({ left, moments: shared }, at) => {
        const room = Math.max(NARROWEST, (flags[at + 1]?.left ?? width) - left);
        const [first] = shared;
        const title = shared.slice(0, MOST_IN_TITLE).map((each) => `${formatTime(each.time)} ${each.label}`);
        const words = room < LEGIBLE ? '' : first.label;
        const targets = shared.map((each) => each.seenAt ?? each.time);
        const next = targets.find((target) => target > time + 1e-6) ?? first.seenAt ?? first.time;
        return (
          <button
            key={first.time}
            title={title.join('\n')}
            style={{ left: `${left}px`, maxWidth: `${Math.min(room, WIDEST) - 2}px` }}
            onClick={() => onSeek(next)}
          >
            {shared.length > 1 && <b>{shared.length}× </b>}
            {words}
          </button>
        );
      })}
    </div>
  );
}
