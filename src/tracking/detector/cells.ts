import { type Match, nearestCode, PAPER_CELLS, SQUARE_CELLS } from '../codes.js';
import { levelAt, type Picture, type Quad } from '../picture.js';

/** Grey levels by which the margin must be lighter than the border. */
const LEAST_CONTRAST = 12;
/** Of the 28 cells of the border, so many may be no darker than the margin beside them. */
const MOST_FAULTS = 4;
/** How much of its difference from its neighbours is added to a cell, to undo blur. */
const SHARPENING = 1;

/** Each cell of the border, with the cell of the margin beside it, and how much it tells of each cell's light. */
const RING = Array.from({ length: 4 * (SQUARE_CELLS - 1) }, (_, index) => {
  let [row, column, outerRow] = [1, 1 + (index >> 2), 0];
  let outerColumn = column;
  for (let turn = 0; turn < (index & 3); turn++) {
    [row, column] = [column, PAPER_CELLS - 1 - row];
    [outerRow, outerColumn] = [outerColumn, PAPER_CELLS - 1 - outerRow];
  }
  const weights = Float32Array.from({ length: PAPER_CELLS ** 2 }, (_, cell) => {
    const squared = (Math.floor(cell / PAPER_CELLS) - row) ** 2 + ((cell % PAPER_CELLS) - column) ** 2;
    return 1 / (4 + squared);
  });
  return { border: row * PAPER_CELLS + column, margin: outerRow * PAPER_CELLS + outerColumn, weights };
});

const levels = new Float32Array(PAPER_CELLS ** 2);
const level = (cell: number): number => levels[cell] ?? 0;

/** Reads the marker whose black square has these corners. Undefined if it lacks a dark border in a light margin. */
export function readCells(picture: Picture, corners: Quad): Match | undefined {
  sampleCells(picture, corners);
  let contrast = 0;
  let faults = 0;
  for (const { border, margin } of RING) {
    contrast += (level(margin) - level(border)) / RING.length;
    if (level(margin) <= level(border)) faults++;
  }
  return contrast >= LEAST_CONTRAST && faults <= MOST_FAULTS ? nearestCode(isWhite) : undefined;
}

/** Goes by the nearest parts of the border and the margin, since the light may be uneven. */
function isWhite(row: number, column: number): boolean {
  const cell = row * PAPER_CELLS + column;
  let halfway = 0;
  let total = 0;
  for (const { border, margin, weights } of RING) {
    const weight = weights[cell] ?? 0;
    halfway += (weight * (level(border) + level(margin))) / 2;
    total += weight;
  }
  const around =
    (level(cell - 1) + level(cell + 1) + level(cell - PAPER_CELLS) + level(cell + PAPER_CELLS)) / 4;
  return level(cell) + SHARPENING * (level(cell) - around) > halfway / total;
}

/** Through the perspective map from the unit square to the corners, which has a closed form. */
function sampleCells(picture: Picture, [a, b, c, d]: Quad): void {
  const skewX = a.x - b.x + c.x - d.x;
  const skewY = a.y - b.y + c.y - d.y;
  const determinant = (b.x - c.x) * (d.y - c.y) - (d.x - c.x) * (b.y - c.y);
  const depthU = (skewX * (d.y - c.y) - (d.x - c.x) * skewY) / determinant;
  const depthV = ((b.x - c.x) * skewY - skewX * (b.y - c.y)) / determinant;
  for (let row = 0; row < PAPER_CELLS; row++) {
    const v = (row - 0.5) / SQUARE_CELLS;
    for (let column = 0; column < PAPER_CELLS; column++) {
      const u = (column - 0.5) / SQUARE_CELLS;
      const depth = depthU * u + depthV * v + 1;
      const x = a.x + (b.x - a.x + depthU * b.x) * u + (d.x - a.x + depthV * d.x) * v;
      const y = a.y + (b.y - a.y + depthU * b.y) * u + (d.y - a.y + depthV * d.y) * v;
      levels[row * PAPER_CELLS + column] = levelAt(picture, x / depth, y / depth);
    }
  }
}
