import { createRequire } from 'node:module';
import { AprilTagFamily } from 'apriltag';

const FAMILY = new AprilTagFamily(
  createRequire(import.meta.url)('apriltag/families/36h11.json') as ConstructorParameters<
    typeof AprilTagFamily
  >[0],
);

/** Cells across the black square: a border, and six of data. */
export const SQUARE_CELLS = 8;
/** Cells across the paper, which has a white margin. */
export const PAPER_CELLS = 10;
export const ID_COUNT = 587;
/** The projector shows these while it fits itself to the table. */
export const PROJECTOR_IDS = Array.from({ length: 12 }, (_, index) => ID_COUNT - 12 + index);
export const HIGHEST_PRINTED_ID = ID_COUNT - PROJECTOR_IDS.length - 1;

/** Rows of the paper from the top, true for white. The top is OpenCV's, which is AprilTag's bottom. */
export function cellsOf(id: number): boolean[][] {
  return FAMILY.render(id)
    .map((row) => row.map((cell) => cell === 'w').reverse())
    .reverse();
}

export interface Match {
  readonly id: number;
  /** Which of the corners that the cells were read by is the marker's top left one. */
  readonly firstCorner: number;
  readonly wrongBits: number;
}

/** Any two codes differ in 11 bits or more, so none is nearer than one with this many wrong. */
const SURELY_NEAREST = 5;

/** The 36 bits of each id in each of its four turns, as two halves. */
let codeBook: Int32Array | undefined;

/** The marker that is nearest to these cells of the paper, of which only the data are read. */
export function nearestCode(isWhite: (row: number, column: number) => boolean): Match {
  codeBook ??= writeCodeBook();
  const [upper, lower] = pack(isWhite);
  let fewest = Infinity;
  let nearest = 0;
  for (let entry = 0; entry < 4 * ID_COUNT && fewest > SURELY_NEAREST; entry++) {
    const inUpper = countBits(upper ^ (codeBook[2 * entry] ?? 0));
    if (inUpper >= fewest) continue;
    const wrongBits = inUpper + countBits(lower ^ (codeBook[2 * entry + 1] ?? 0));
    if (wrongBits >= fewest) continue;
    fewest = wrongBits;
    nearest = entry;
  }
  return { id: nearest >> 2, firstCorner: nearest & 3, wrongBits: fewest };
}

function writeCodeBook(): Int32Array {
  const book = new Int32Array(8 * ID_COUNT);
  for (let id = 0; id < ID_COUNT; id++) {
    let cells = cellsOf(id);
    for (let turn = 0; turn < 4; turn++) {
      book.set(
        pack((row, column) => cells[row]?.[column] === true),
        2 * (4 * id + turn),
      );
      cells = turnClockwise(cells);
    }
  }
  return book;
}

function turnClockwise(cells: boolean[][]): boolean[][] {
  return cells.map((line, row) => line.map((_, column) => cells[PAPER_CELLS - 1 - column]?.[row] === true));
}

function pack(isWhite: (row: number, column: number) => boolean): [number, number] {
  const half = (firstRow: number): number => {
    let bits = 0;
    for (let row = firstRow; row < firstRow + 3; row++) {
      for (let column = 2; column < SQUARE_CELLS; column++) bits = (bits << 1) | Number(isWhite(row, column));
    }
    return bits;
  };
  return [half(2), half(5)];
}

function countBits(bits: number): number {
  bits -= (bits >> 1) & 0x55555555;
  bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
  return Math.imul((bits + (bits >> 4)) & 0x0f0f0f0f, 0x01010101) >> 24;
}
