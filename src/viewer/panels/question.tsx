import type { ComponentChildren, VNode } from 'preact';
import { t } from '../texts/viewer.js';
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

let open:
  { readonly text: string; readonly go: string; readonly answer: (goes: boolean) => void } | undefined;

/** Asks above the arena. The browser's own dialog would block the emergency stop. */
export function confirmed(text: string, go: string): Promise<boolean> {
  open?.answer(false);
  return new Promise((resolve) => {
    const answer = (goes: boolean): void => {
      open = undefined;
      resolve(goes);
    };
    open = { text, go, answer };
  });
}

export function OpenQuestion(): VNode | null {
  if (!open) return null;
  const { text, go, answer } = open;
  return (
    <div id="question" class="notice" data-tone="warn" role="alert">
      <p>{text}</p>
      <button onClick={({ detail }) => detail < 2 && answer(true)}>{go}</button>
      <button ref={takeFocus} onClick={() => answer(false)}>
        {t('cancel')}
      </button>
    </div>
  );
}
