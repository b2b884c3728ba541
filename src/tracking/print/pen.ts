import { fill, grayscale, type PDFFont, type PDFPage, rectangle, setFillingGrayscaleColor } from 'pdf-lib';
import type { Point } from '../../geometry/pose.js';

export const POINTS_PER_CENTIMETRE = 72 / 2.54;

export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

interface TextStyle {
  /** In points. */
  readonly size?: number;
  /** Smaller type is used where it would be wider than this. */
  readonly fitInto?: number;
  readonly align?: 'left' | 'centre';
}

/** Draws on a page in centimetres, from an origin, with y upwards. */
export class Pen {
  constructor(
    readonly page: PDFPage,
    readonly font: PDFFont,
    readonly origin: Point,
  ) {}

  movedBy({ x, y }: Point): Pen {
    return new Pen(this.page, this.font, { x: this.origin.x + x, y: this.origin.y + y });
  }

  /** As one path, since neighbours that are filled apart show hairlines. */
  fillBoxes(boxes: readonly Box[]): void {
    const paths = boxes.map(({ width, height, ...corner }) => {
      const { x, y } = this.#toPage(corner);
      return rectangle(x, y, width * POINTS_PER_CENTIMETRE, height * POINTS_PER_CENTIMETRE);
    });
    this.page.pushOperators(setFillingGrayscaleColor(0), ...paths, fill());
  }

  /** `shade` goes from black at 0 to white at 1. */
  line(from: Point, to: Point, shade = 0, thickness = 0.6): void {
    this.page.drawLine({
      start: this.#toPage(from),
      end: this.#toPage(to),
      color: grayscale(shade),
      thickness,
    });
  }

  outline({ x, y, width, height }: Box, shade = 0): void {
    const [right, top] = [x + width, y + height];
    for (const level of [y, top]) this.line({ x, y: level }, { x: right, y: level }, shade);
    for (const side of [x, right]) this.line({ x: side, y }, { x: side, y: top }, shade);
  }

  arrowUp(foot: Point, length: number): void {
    const tip = { x: foot.x, y: foot.y + length };
    this.line(foot, tip, 0, 1.4);
    for (const side of [-1, 1])
      this.line(tip, { x: tip.x + side * 0.3 * length, y: tip.y - 0.4 * length }, 0, 1.4);
  }

  text(words: string, at: Point, { size = 10, fitInto = Infinity, align = 'left' }: TextStyle = {}): void {
    const { font } = this;
    const text = inLettersOf(font, words);
    const width = font.widthOfTextAtSize(text, size) / POINTS_PER_CENTIMETRE;
    const scale = Math.min(1, fitInto / width);
    const x = align === 'centre' ? at.x - (width * scale) / 2 : at.x;
    this.page.drawText(text, { ...this.#toPage({ x, y: at.y }), font, size: size * scale });
  }

  #toPage({ x, y }: Point): Point {
    return { x: (this.origin.x + x) * POINTS_PER_CENTIMETRE, y: (this.origin.y + y) * POINTS_PER_CENTIMETRE };
  }
}

/** PDF's own fonts have only Western European letters. Others lose their accents, or become question marks. */
export function inLettersOf(font: PDFFont, text: string): string {
  const known = new Set(font.getCharacterSet());
  const isKnown = (letter: string): boolean => known.has(letter.codePointAt(0) ?? 0);
  const nearest = (letter: string): string =>
    [letter, letter.normalize('NFD').charAt(0)].find(isKnown) ?? '?';
  return Array.from(text.normalize('NFC'), nearest).join('');
}
