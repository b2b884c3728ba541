import { PDFDocument, PrintScaling, StandardFonts } from 'pdf-lib';
import type { Point } from '../../geometry/pose.js';
import { InputError } from '../../support/errors.js';
import { MEGABYTE, readBytes } from '../../support/files.js';
import { round } from '../../support/numbers.js';
import { quote } from '../../support/text.js';
import { cellsOf, PAPER_CELLS } from '../codes.js';
import { type MarkerPlan, markersOf, paperSizeOf, type PlannedMarker, titleOf } from '../plan.js';
import { drawOverview } from './overview.js';
import { type Box, inLettersOf, Pen, POINTS_PER_CENTIMETRE } from './pen.js';

// In centimetres.
export const PAPERS = { a4: [21, 29.7], letter: [21.59, 27.94] } as const;
export type Paper = keyof typeof PAPERS;
/** In the middle of the page, and within what printers reach on either paper, so that one serves for the other. */
const PRINTED = { width: 19, height: 26.4 };
/** Above the ruler. */
const AREA: Box = { x: 0, y: 1.6, width: PRINTED.width, height: PRINTED.height - 1.6 };
const CAPTION = 0.8;
const GAP = 0.3;
const RULER = 15;
const CUTTING_SHADE = 0.7;
const TITLE = 'robobridge markers';

export interface Sheets {
  readonly pdf: Uint8Array;
  readonly pages: number;
  readonly warnings: string[];
}

/** A plan of the table, and every marker at its true size. */
export async function printSheets(plan: MarkerPlan, paper: Paper): Promise<Sheets> {
  const pages = layOut(markersOf(plan));
  const document = await PDFDocument.create({ updateMetadata: false });
  const font = await document.embedFont(StandardFonts.Helvetica);
  document.setTitle(TITLE);
  document.catalog.getOrCreateViewerPreferences().setPrintScaling(PrintScaling.None);

  function newPage(): Pen {
    const [width, height] = PAPERS[paper];
    const page = document.addPage([width * POINTS_PER_CENTIMETRE, height * POINTS_PER_CENTIMETRE]);
    const pen = new Pen(page, font, { x: (width - PRINTED.width) / 2, y: (height - PRINTED.height) / 2 });
    drawRuler(pen);
    return pen;
  }

  drawOverview(newPage(), AREA, plan);
  for (const placed of pages) {
    const pen = newPage();
    for (const { marker, corner } of placed) drawMarker(pen.movedBy(corner), marker);
  }
  const warnings = plan.carried
    .filter(({ name }) => inLettersOf(font, name) !== name.normalize('NFC'))
    .map(
      (marker) =>
        `${titleOf(marker)} is labelled ${quote(inLettersOf(font, marker.name))}: the font lacks its letters.`,
    );
  return { pdf: await document.save(), pages: document.getPageCount(), warnings };
}

/** Whether `printSheets` made this file. Another program that has saved it since has signed as its producer. */
export async function holdsSheets(path: string): Promise<boolean> {
  try {
    const document = await PDFDocument.load(readBytes(path, 4 * MEGABYTE), { updateMetadata: false });
    return document.getTitle() === TITLE && document.getProducer() === undefined;
  } catch {
    return false;
  }
}

interface Row {
  readonly top: number;
  readonly bottom: number;
  readonly placed: { marker: PlannedMarker; corner: Point }[];
  used: number;
}

/** The largest first, each into the first row that has room. */
function layOut(markers: readonly PlannedMarker[]): Row['placed'][] {
  const pages: Row[][] = [];
  for (const marker of markers.toSorted((a, b) => b.size - a.size)) {
    const side = paperSizeOf(marker);
    if (side > AREA.width) {
      const largest = Math.floor((marker.size * AREA.width) / side);
      throw new InputError(
        `${titleOf(marker)} is ${marker.size} cm wide, and a page holds at most ${largest} cm.`,
      );
    }
    const row = pages.flat().find(({ used }) => used + side <= AREA.width) ?? addRow(pages, side + CAPTION);
    row.placed.push({ marker, corner: { x: row.used, y: row.top - CAPTION - side } });
    row.used += side + GAP;
  }
  return pages.map((rows) => rows.flatMap(({ placed }) => placed));
}

function addRow(pages: Row[][], height: number): Row {
  const topOn = (rows: Row[]): number => (rows.at(-1)?.bottom ?? AREA.y + AREA.height + GAP) - GAP;
  const page = pages.find((rows) => topOn(rows) - height >= AREA.y) ?? [];
  if (page.length === 0) pages.push(page);
  const row = { top: topOn(page), bottom: topOn(page) - height, placed: [], used: 0 };
  page.push(row);
  return row;
}

function drawMarker(pen: Pen, marker: PlannedMarker): void {
  const side = paperSizeOf(marker);
  const cell = side / PAPER_CELLS;
  pen.fillBoxes(
    cellsOf(marker.id).flatMap((cells, row) =>
      cells.flatMap((isWhite, column) =>
        isWhite ? [] : { x: column * cell, y: side - (row + 1) * cell, width: cell, height: cell },
      ),
    ),
  );
  pen.outline({ x: 0, y: 0, width: side, height: side + CAPTION }, CUTTING_SHADE);
  // Ticks in line with its centre, to measure by.
  const [middle, tick] = [side / 2, cell / 4];
  for (const start of [0, side - tick]) {
    pen.line({ x: start, y: middle }, { x: start + tick, y: middle }, CUTTING_SHADE);
    pen.line({ x: middle, y: start }, { x: middle, y: start + tick }, CUTTING_SHADE);
  }
  pen.arrowUp({ x: 0.5, y: side + 0.1 }, 0.5);
  pen.text(captionOf(marker), { x: 0.9, y: side + 0.2 }, { size: 11, fitInto: side - 1.1 });
}

function captionOf(marker: PlannedMarker): string {
  const { id, name, size } = marker;
  if (marker.role === 'table')
    return `Table marker ${id}: x = ${round(marker.centre.x, 1)}, y = ${round(marker.centre.y, 1)} (${size} cm)`;
  const isTurned = marker.offset.angle !== 0;
  const arrow = isTurned ? 'top' : marker.role === 'robot' ? 'forwards' : 'along x';
  return `${arrow}   ${name}   (${id}, ${size} cm)`;
}

function drawRuler(pen: Pen): void {
  const base = 0.5;
  pen.line({ x: 0, y: base }, { x: RULER, y: base });
  for (let millimetre = 0; millimetre <= 10 * RULER; millimetre++) {
    const x = millimetre / 10;
    const length = millimetre % 10 === 0 ? 0.45 : millimetre % 5 === 0 ? 0.3 : 0.18;
    pen.line({ x, y: base }, { x, y: base + length }, 0, 0.3);
    if (millimetre % 10 === 0) pen.text(String(x), { x, y: base - 0.35 }, { size: 8, align: 'centre' });
  }
  pen.text(`Must measure ${RULER} cm.`, { x: RULER + 0.4, y: base }, { size: 9 });
}
