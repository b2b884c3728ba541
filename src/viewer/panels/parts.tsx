import type { ComponentChildren, VNode } from 'preact';
import type { Tone } from '../messages.js';

// What several panels are made of.

interface Toned {
  readonly tone: Tone;
  readonly id?: string;
  readonly children: ComponentChildren;
}

export function Chip({ tone, id, children }: Toned): VNode {
  return (
    <span class="chip" id={id} data-tone={tone}>
      {children}
    </span>
  );
}

export function Callout({ tone, id, children }: Toned): VNode {
  return (
    <p class="callout" id={id} data-tone={tone}>
      {children}
    </p>
  );
}

/** Words for a keyboard and a mouse, and others or none for a screen that is only touched. */
export function ByInput({ keys, touch }: { keys: string; touch?: string }): VNode {
  return <>{matchMedia('(pointer: coarse)').matches ? touch : keys}</>;
}

/** A form's handler that keeps the browser from leaving the page. */
export function submitting(action: (fields: FormData) => unknown): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    action(new FormData(event.target as HTMLFormElement));
  };
}

export function textOf(fields: FormData, name: string): string {
  const value = fields.get(name);
  return typeof value === 'string' ? value.trim() : '';
}

/** For a `ref`. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

interface NoticeProps {
  readonly id: string;
  readonly tone: Tone;
  readonly title?: string;
  readonly button?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Notice({ id, tone, title, button, children }: NoticeProps): VNode {
  return (
    <div id={id} class="notice" data-tone={tone} role="alert">
      <p>
        {title && <b>{title} </b>}
        {children}
      </p>
      {button}
    </div>
  );
}
