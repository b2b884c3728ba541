import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ListedEvent } from '../../servers/web/events.js';
import { command, request } from '../api/requests.js';
import type { Tone } from '../messages.js';
import { t } from '../texts/viewer.js';
import { translated } from '../texts/sentences.js';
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
      <h2>{t('events')}</h2>
      {events?.length === 0 && (
        <p class="hint">
          {isLive ? t('nothingYet') : 'None was recorded.'} {t('eventsHint')}
        </p>
      )}
      <ol id="events" tabIndex={0} aria-label={t('events')}>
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
      return [
        t('event.link', { robot: event.robot, state: t(`link.${event.state}`) }),
        LINK_TONES[event.state],
        event.detail,
      ];
    case 'safety':
      if (event.mayBeMoving) return [t('event.unstopped', { robot: event.robot ?? '' }), 'bad', event.reason];
      return event.robot === null
        ? [t('emergencyStop'), 'bad', event.by && t('setBy', { by: translated(event.by) })]
        : [t('event.stopped', { robot: event.robot }), 'bad', event.reason];
    case 'refusal':
      return [t('event.refusal', { robot: event.robot }), 'warn', event.reason];
    case 'match':
      return [t('event.match', { phase: event.phase }), 'accent', event.detail];
    case 'homing':
      return [
        t('event.homing', { robot: event.robot }),
        event.phase === 'failed' ? 'bad' : 'plain',
        event.detail,
      ];
    case 'camera':
      return [`The camera is ${event.state}`, LINK_TONES[event.state], event.detail];
    case 'railway':
      return [`Railway: ${event.outcome}`, event.outcome === 'won' ? 'good' : 'bad', event.reason];
    case 'resume':
      return [t('event.resume'), 'good'];
    case 'reset':
      return [t('event.reset'), 'plain'];
    case 'mark':
      return ['Mark', 'accent', event.label];
  }
}

function formatAge(seconds: number): string {
  if (seconds < 1) return t('now');
  const ago = (count: number, unit: string): string => t('ago', { count: Math.floor(count), unit });
  if (seconds < 60) return ago(seconds, 's');
  return seconds < 7200 ? ago(seconds / 60, 'min') : ago(seconds / 3600, 'h');
}
