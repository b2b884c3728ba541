import { z } from 'zod';
import type { Happening, Seen, StateSource } from '../../bridge/source.js';
import type { ArenaEvent } from '../../bridge/state.js';
import { parseRequest, typedNumber } from '../../support/schema.js';
import { json } from './replies.js';
import type { Route } from './router.js';
import { get } from './routes/route.js';

const MOST_EVENTS = 500;
const QUERY = z.strictObject({ after: typedNumber(z.number().int().min(0)).default(0) });

/** Numbered from 1, so that a client can ask for those that it has not seen. */
export type ListedEvent = Happening & Partial<Seen> & { readonly id: number };

/** The newest of what has happened, or in a replay what was recorded. */
export class EventList {
  readonly #events: ListedEvent[];
  #count: number;

  constructor(
    private readonly source: StateSource,
    recorded: readonly Happening[] = [],
  ) {
    this.#events = recorded.map((event, at) => ({ id: at + 1, ...event }));
    this.#count = recorded.length;
    source.on('event', this.#note);
  }

  get route(): Route {
    return get(/^\/api\/events$/, (_, { url = '' }) => {
      const { after } = parseRequest(QUERY, Object.fromEntries(new URLSearchParams(url.split('?')[1])));
      return json({ last: this.#count, events: this.#events.filter(({ id }) => id > after) });
    });
  }

  close(): void {
    this.source.off('event', this.#note);
  }

  readonly #note = (event: ArenaEvent): void => {
    if (event.kind === 'command') return;
    if (this.#events.push({ id: ++this.#count, ...event }) > MOST_EVENTS) this.#events.shift();
  };
}
