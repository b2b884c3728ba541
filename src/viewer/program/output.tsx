import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Printed } from '../../programs/program.js';
import { SENTENCES } from '../../programs/python/failures.js';
import { t } from '../texts/program.js';
import { translated } from '../texts/sentences.js';

/** Pixels from the end within which a reader is taken to follow what is new. */
const NEAR_THE_END = 24;

/** What a program has printed. It follows the newest line, unless the reader has scrolled back. */
export function Output({ lines }: { lines: readonly Printed[] }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  return (
    <div
      id="output"
      ref={box}
      class="scrolling"
      tabIndex={0}
      role="group"
      aria-label={t('output')}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
        (follows.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END)
      }
    >
      {lines.length === 0 && <small>{t('noOutput')}</small>}
      {lines.map(({ index, time, text }) => (
        <p key={index}>
          <small>{time.toFixed(1)} s</small>
          {text === SENTENCES['ended-at-once'] ? translated(text) : text}
        </p>
      ))}
    </div>
  );
}
