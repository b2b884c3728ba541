import type { Frame } from './api/connection.js';

const LONGEST_MILLISECONDS = 8000;

/** Picks a colour in the style sheets. */
export type Tone = 'good' | 'warn' | 'bad' | 'plain' | 'accent';

export interface Message {
  readonly text: string;
  readonly tone: Tone;
  /** The next request that succeeds takes it away. Unless it says so itself, that goes for the tone "warn". */
  readonly untilSuccess?: boolean;
  readonly action?: { readonly label: string; readonly run: () => void };
  /** Whether its cause has gone. */
  readonly isOver?: (frame: Frame) => boolean;
}

let shown: { readonly message: Message; readonly since: number } | undefined;

/** In the place of the last one. */
export function showMessage(text: string, options: Partial<Omit<Message, 'text'>> = {}): void {
  shown = { message: { text, tone: 'warn', ...options }, since: performance.now() };
}

export function currentMessage(): Message | undefined {
  return shown && performance.now() - shown.since < LONGEST_MILLISECONDS ? shown.message : undefined;
}

export function dismissMessage(): void {
  shown = undefined;
}

export function dismissFailure(): void {
  if (shown?.message.untilSuccess ?? shown?.message.tone === 'warn') dismissMessage();
}

export function reviewMessage(frame: Frame): void {
  if (shown?.message.isOver?.(frame)) dismissMessage();
}
