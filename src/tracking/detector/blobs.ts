import type { Point } from '../../geometry/pose.js';
import { type Picture, type Quad, type Region, sidesOf } from '../picture.js';
import { Thresholds, TILE_BITS } from './thresholds.js';

/** In pixels. */
const LEAST_AREA = 30;
const SHORTEST_SIDE = 8;
const MOST_ELONGATED = 3;

// A run is a row's stretch of dark pixels. These are the places of its numbers in the table of runs.
const ROW = 0;
const FIRST = 1;
const LAST = 2;
/** An earlier run of the same blob, or itself if it is the blob's first. */
const PARENT = 3;
/** The blob's next run, or 0. */
const NEXT = 4;
/** Of the whole blob, in its first run. */
const AREA = 5;
const FIELDS = 6;

/** Finds the dark blobs that may be markers. It keeps its memory from one picture to the next. */
export class BlobFinder {
  readonly #thresholds = new Thresholds();
  #runs = new Int32Array(FIELDS * 4096);
  #end = 0;

  /** Their corners, to the nearest pixel or two. See `Thresholds` for `share`. */
  findQuads(picture: Picture, region: Region, share: number): Quad[] {
    this.#thresholds.measure(picture, region, share);
    this.#collectRuns(picture, region);
    this.#gatherBlobs();
    const runs = this.#runs;
    const quads: Quad[] = [];
    for (let run = 0; run < this.#end; run += FIELDS) {
      if ((runs[run + AREA] ?? 0) < LEAST_AREA) continue;
      const quad = this.#cornersOf(run);
      const sides = sidesOf(quad);
      const shortest = Math.min(...sides);
      if (shortest >= SHORTEST_SIDE && Math.max(...sides) <= MOST_ELONGATED * shortest) quads.push(quad);
    }
    return quads;
  }

  #collectRuns({ width, data }: Picture, { left, top }: Region): void {
    const { columns, rows, levels } = this.#thresholds;
    const span = columns << TILE_BITS;
    let rowAbove = 0;
    this.#end = 0;
    for (let y = 0; y < rows << TILE_BITS; y++) {
      const thisRow = this.#end;
      const pixels = (top + y) * width + left;
      const tiles = (y >> TILE_BITS) * columns;
      for (let x = 0; x < span; x++) {
        const level = levels[tiles + (x >> TILE_BITS)] ?? 0;
        if (level === 0) x |= (1 << TILE_BITS) - 1;
        if ((data[pixels + x] ?? 0) >= level) continue;
        const first = x++;
        while (x < span && (data[pixels + x] ?? 0) < (levels[tiles + (x >> TILE_BITS)] ?? 0)) x++;
        this.#addRun(top + y, left + first, left + x - 1);
      }
      this.#joinRows(rowAbove, thisRow);
      rowAbove = thisRow;
    }
  }

  #addRun(row: number, first: number, last: number): void {
    const run = this.#end;
    if (run === this.#runs.length) {
      const larger = new Int32Array(2 * run);
      larger.set(this.#runs);
      this.#runs = larger;
    }
    const runs = this.#runs;
    runs[run + ROW] = row;
    runs[run + FIRST] = first;
    runs[run + LAST] = last;
    runs[run + PARENT] = run;
    runs[run + NEXT] = runs[run + AREA] = 0;
    this.#end += FIELDS;
  }

  #joinRows(rowAbove: number, thisRow: number): void {
    const runs = this.#runs;
    for (let upper = rowAbove, lower = thisRow; upper < thisRow && lower < this.#end;) {
      const upperLast = runs[upper + LAST] ?? 0;
      const lowerLast = runs[lower + LAST] ?? 0;
      if ((runs[upper + FIRST] ?? 0) <= lowerLast && (runs[lower + FIRST] ?? 0) <= upperLast) {
        const one = this.#firstRunOf(upper);
        const other = this.#firstRunOf(lower);
        runs[Math.max(one, other) + PARENT] = Math.min(one, other);
      }
      if (upperLast < lowerLast) upper += FIELDS;
      else lower += FIELDS;
    }
  }

  #firstRunOf(run: number): number {
    const runs = this.#runs;
    let first = run;
    while (runs[first + PARENT] !== first) first = runs[first + PARENT] ?? 0;
    return (runs[run + PARENT] = first);
  }

  #gatherBlobs(): void {
    const runs = this.#runs;
    for (let run = 0; run < this.#end; run += FIELDS) {
      const first = this.#firstRunOf(run);
      runs[first + AREA] = (runs[first + AREA] ?? 0) + (runs[run + LAST] ?? 0) - (runs[run + FIRST] ?? 0) + 1;
      if (run === first) continue;
      runs[run + NEXT] = runs[first + NEXT] ?? 0;
      runs[first + NEXT] = run;
    }
  }

  /** The ends of its longest diagonal, and what lies furthest to either side of that. */
  #cornersOf(blob: number): Quad {
    const start = { x: this.#runs[blob + FIRST] ?? 0, y: this.#runs[blob + ROW] ?? 0 };
    const rough = this.#furthest(blob, 1, -2 * start.x, -2 * start.y);
    const first = this.#furthest(blob, 1, -2 * rough.x, -2 * rough.y);
    const third = this.#furthest(blob, 1, -2 * first.x, -2 * first.y);
    const second = this.#furthest(blob, 0, third.y - first.y, first.x - third.x);
    const fourth = this.#furthest(blob, 0, first.y - third.y, third.x - first.x);
    // A rounded corner or a blot misleads less once each diagonal is found from the other.
    return [
      this.#furthest(blob, 0, second.y - fourth.y, fourth.x - second.x),
      second,
      this.#furthest(blob, 0, fourth.y - second.y, second.x - fourth.x),
      fourth,
    ];
  }

  /** Its pixel with the most of radial (x² + y²) + alongX x + alongY y: far from a point, or in a direction. */
  #furthest(blob: number, radial: number, alongX: number, alongY: number): Point {
    const runs = this.#runs;
    const best = { x: 0, y: 0 };
    let most = -Infinity;
    let run = blob;
    do {
      const y = runs[run + ROW] ?? 0;
      for (let end = FIRST; end <= LAST; end++) {
        const x = runs[run + end] ?? 0;
        const score = radial * (x * x + y * y) + alongX * x + alongY * y;
        if (score <= most) continue;
        most = score;
        best.x = x;
        best.y = y;
      }
      run = runs[run + NEXT] ?? 0;
    } while (run !== 0);
    return best;
  }
}
