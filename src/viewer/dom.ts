import type { Point } from '../geometry/pose.js';

/** Picks a colour in the style sheets. */
export type Tone = 'good' | 'warn' | 'bad' | 'plain' | 'accent';

export function byId(id: string): HTMLElement;
export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind;
export function byId(id: string, kind = HTMLElement): HTMLElement {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${kind.name} with the id ${id}.`);
}

/** Strings among the children become text, never markup. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Leaves unchanged text alone, which spares a layout and keeps screen readers from repeating it. */
export function setText(element: HTMLElement, text: string, tone?: Tone): void {
  if (element.textContent !== text) element.textContent = text;
  if (tone && element.dataset.tone !== tone) element.dataset.tone = tone;
}

export function onClick(id: string, action: () => unknown): void {
  byId(id).addEventListener('click', () => void action());
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext('2d');
  if (context) return context;
  throw new Error('This browser cannot draw on a canvas.');
}

/** Whether the focused element has its own use for arrows and letters. */
export function isEditing({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}

/** Directions on the screen, where y runs down. */
export const ARROWS: Readonly<Record<string, Point>> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};
