import type { ComponentChildren, VNode } from 'preact';
import { Callout, takeFocus } from './parts.js';

interface QuestionProps {
  readonly id: string;
  /** The label of the button that goes ahead, and of the one that loses nothing. */
  readonly answers: readonly [go: string, stay: string];
  readonly onGo: () => void;
  readonly onStay: () => void;
  readonly children: ComponentChildren;
}

/** Asks before work is lost. A double click cannot answer it, though it may come up beneath the pointer. */
export function Question({ id, answers: [go, stay], onGo, onStay, children }: QuestionProps): VNode {
  return (
    <div id={id} class="heading" role="alert">
      <Callout tone="warn">{children}</Callout>
      <button onClick={({ detail }) => detail < 2 && onGo()}>{go}</button>
      <button ref={takeFocus} onClick={({ detail }) => detail < 2 && onStay()}>
        {stay}
      </button>
    </div>
  );
}
