import type { Point } from '../geometry/pose.js';

/** Directions on the screen, where y runs down. */
export const ARROWS: Readonly<Record<string, Point>> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

/** A token has no spaces, so in its field the space bar still stops. */
const TEXT_FIELDS = 'input:is([type=text], [type=search], :not([type])), [data-takes-text]';

/** Whether a space means a space here. */
export function takesText(element: EventTarget | null): boolean {
  return element instanceof Element && element.matches(TEXT_FIELDS);
}

/** Whether the focused element has its own use for arrows and letters. */
export function isEditing({ target }: KeyboardEvent): boolean {
  return takesText(target) || target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}

/** With Control, or with Command on a Mac. */
export function isShortcut(event: KeyboardEvent, letter: string): boolean {
  return (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === letter;
}
