import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ListedEvent } from '../../servers/web/events.js';
import { command, request } from '../api/requests.js';
import type { Tone } from '../messages.js';
import { submitting, textOf } from './parts.js';
import { usePolling } from './polling.js';
import { mark } from './recording.js';
import { LINK_TONES } from './roster.js';
import type { PanelProps } from './side-panels.js';
import { formatTime, inPageWords } from './words.js';

const POLL_MILLISECONDS = 500;
const MOST_SHOWN = 200;

/** Links, stops, refusals and marks: the newest first, or in a replay all in order, each a way to its moment. */
export function EventsPanel({ viewer }: PanelProps): VNode {
  const { isLive, frame } = viewer.scene;
  const { state, details } = frame;
  const [events, setEvents] = useState<readonly ListedEvent[]>();
  let known: readonly ListedEvent[] = [];
  usePolling(
    async (ended) => {
      const news = await request<{ events: ListedEvent[] }>('GET', `events?after=${known[0]?.id ?? 0}`);
      known = [...news.events.reverse(), ...known].slice(0, isLive ? MOST_SHOWN : undefined);
      if (!ended.aborted) setEvents(isLive ? known : known.toReversed());
    },
    POLL_MILLISECONDS,
    [details.daemon],
  );
  return (
    <section>
      {state.recording?.state === 'recording' && <MarkForm />}
      <h2>Events</h2>
      {events?.length === 0 && (
        <p class="hint">
          {isLive ? 'Nothing yet.' : 'None was recorded.'} Links, stops, refusals and marks are listed here.
        </p>
      )}
      <ol id="events" tabIndex={0} aria-label="Events">
        {events?.map((event) => {
          const [title, tone, detail] = describe(event);
          return (
            <li key={event.id} data-tone={tone}>
              <b>{title}</b>
              {isLive ? <small>{formatAge(details.time - event.time)}</small> : <SeekButton event={event} />}
              <p class="hint">{event.kind === 'mark' ? detail : inPageWords(detail ?? '')}</p>
            </li>
          );
        })}
      </ol>
    </section>
  );
}

function SeekButton({ event: { time, seenAt } }: { event: ListedEvent }): VNode {
  return (
    <button title="Go to this moment" onClick={() => void command('PUT', 'playback', { time: seenAt })}>
      {formatTime(time)}
    </button>
  );
}

function MarkForm(): VNode {
  const [made, setMade] = useState(0);
  const submit = async (fields: FormData): Promise<void> => {
    if (await mark(textOf(fields, 'label'))) setMade(made + 1);
  };
  return (
    <form key={made} class="fields teacher" onSubmit={submitting(submit)}>
      <label>
        A mark in the recording
        <input name="label" type="text" placeholder="Trial 1" maxLength={200} required />
      </label>
      <button>Add</button>
    </form>
  );
}

function describe(event: ListedEvent): [title: string, tone: Tone, detail?: string] {
  switch (event.kind) {
    case 'link':
      return [`${event.robot} is ${event.state}`, LINK_TONES[event.state], event.detail];
    case 'safety':
      if (event.mayBeMoving) return [`${event.robot} could not be stopped`, 'bad', event.reason];
      return event.robot === null
        ? ['Emergency stop', 'bad', event.by && `It was set by ${event.by}.`]
        : [`${event.robot} was stopped`, 'bad', event.reason];
    case 'refusal':
      return [`A request for ${event.robot} was refused`, 'warn', event.reason];
    case 'match':
      return [`Match: ${event.phase}`, 'accent', event.detail];
    case 'homing':
      return [`${event.robot} on its way home`, event.phase === 'failed' ? 'bad' : 'plain', event.detail];
    case 'camera':
      return [`The camera is ${event.state}`, LINK_TONES[event.state], event.detail];
    case 'railway':
      return [`Railway: ${event.outcome}`, event.outcome === 'won' ? 'good' : 'bad', event.reason];
    case 'resume':
      return ['Resumed', 'good'];
    case 'reset':
      return ['The arena was reset', 'plain'];
    case 'mark':
      return ['Mark', 'accent', event.label];
  }
}

function formatAge(seconds: number): string {
  if (seconds < 1) return 'now';
  if (seconds < 60) return `${Math.floor(seconds)} s ago`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min ago` : `${Math.floor(seconds / 3600)} h ago`;
}
