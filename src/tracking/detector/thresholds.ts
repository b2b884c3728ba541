import type { Picture, Region } from '../picture.js';

/** A tile is 4 x 4 pixels. */
export const TILE_BITS = 2;
const TILE = 1 << TILE_BITS;
/** Grey levels. Less than this is noise or the table's grain. */
const LEAST_CONTRAST = 30;
/** In dim light half of the brightest level will do, down to this. */
const LEAST_DIM_CONTRAST = 10;

/** For each tile of a region, the level below which a pixel is dark: 0 where there is no contrast. */
export class Thresholds {
  columns = 0;
  rows = 0;
  levels = new Uint8Array();
  #darkest = new Uint8Array();
  #brightest = new Uint8Array();

  /** `share` is how far from the darkest level nearby to the brightest the threshold lies. */
  measure(picture: Picture, region: Region, share: number): void {
    this.columns = (region.right - region.left) >> TILE_BITS;
    this.rows = (region.bottom - region.top) >> TILE_BITS;
    const tiles = this.columns * this.rows;
    if (tiles > this.levels.length) {
      this.levels = new Uint8Array(tiles);
      this.#darkest = new Uint8Array(tiles);
      this.#brightest = new Uint8Array(tiles);
    }
    this.#findExtremes(picture, region);
    this.#widen(Math.round(share * 256));
  }

  /** From every other pixel, as on a chessboard: no cell that can be read slips between them. */
  #findExtremes({ width, data }: Picture, { left, top }: Region): void {
    const { columns, rows } = this;
    const darkest = this.#darkest;
    const brightest = this.#brightest;
    for (let row = 0, tile = 0; row < rows; row++) {
      let start = (top + row * TILE) * width + left;
      for (let column = 0; column < columns; column++, tile++, start += TILE) {
        let low = 255;
        let high = 0;
        for (let line = 0; line < TILE; line++) {
          const at = start + line * width + (line & 1);
          const first = data[at] ?? 0;
          const second = data[at + 2] ?? 0;
          low = lesser(low, lesser(first, second));
          high = greater(high, greater(first, second));
        }
        darkest[tile] = low;
        brightest[tile] = high;
      }
    }
  }

  /** Each tile takes its eight neighbours' extremes too, so that an edge near its border counts. */
  #widen(share: number): void {
    const { columns, rows, levels } = this;
    const darkest = this.#darkest;
    const brightest = this.#brightest;
    for (let row = 0; row < rows; row++) {
      const up = row > 0 ? -columns : 0;
      const down = row < rows - 1 ? columns : 0;
      let lowLeft = 255;
      let lowHere = 255;
      let highLeft = 0;
      let highHere = 0;
      for (let column = -1; column < columns; column++) {
        const right = row * columns + Math.min(column + 1, columns - 1);
        const lowRight = lesser(
          darkest[right] ?? 0,
          lesser(darkest[right + up] ?? 0, darkest[right + down] ?? 0),
        );
        const highRight = greater(
          brightest[right] ?? 0,
          greater(brightest[right + up] ?? 0, brightest[right + down] ?? 0),
        );
        if (column >= 0) {
          const low = lesser(lowLeft, lesser(lowHere, lowRight));
          const high = greater(highLeft, greater(highHere, highRight));
          const least = lesser(LEAST_CONTRAST, greater(LEAST_DIM_CONTRAST, high >> 1));
          levels[row * columns + column] = high - low < least ? 0 : low + (((high - low) * share) >> 8);
        }
        lowLeft = lowHere;
        lowHere = lowRight;
        highLeft = highHere;
        highHere = highRight;
      }
    }
  }
}

// Without a branch, which noise would have the processor mispredict half of the time.
function lesser(a: number, b: number): number {
  return b + ((a - b) & ((a - b) >> 31));
}

function greater(a: number, b: number): number {
  return a - ((a - b) & ((a - b) >> 31));
}
