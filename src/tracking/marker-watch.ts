import type { CameraProblem } from '../bridge/camera-state.js';
import { distanceBetween, type Point } from '../geometry/pose.js';
import { SQUARE_CELLS } from './codes.js';
import { type Detection, isSame } from './detector/detector.js';
import { centreOf, mapQuad, type Quad, sidesOf } from './picture.js';
import type { PlannedMarker } from './plan.js';
import { blurred, missing, seenTwice, tooSmall, wrongSize } from './problems.js';

/** Seconds. A passing hand is no problem. */
const MISSING_AFTER = 1;
/** Seconds for which a marker is taken to go on as it went. */
const LONGEST_EXTRAPOLATION = 0.3;
/** Across the black square. Below this, markers are often missed. */
const FEWEST_PIXELS = 18;
const GOOD_PIXELS = 3 * SQUARE_CELLS;
/** An edge that is wider than both of these, in pixels and in cells, is out of focus or smeared. */
const MOST_BLUR = { pixels: 1.4, cells: 0.33 };
const MOST_SIZE_ERROR = 0.12;
/** The weight of one frame in what is averaged. */
const SMOOTHING = 0.1;

/** What the frames so far have shown of one marker. */
export class MarkerWatch {
  /** In the newest frame. */
  detection: Detection | undefined;
  #last: Detection | undefined;
  #seenAt: number;
  /** Pixels a second. */
  #velocity: Point = { x: 0, y: 0 };
  #blur = 0;
  #size: number;
  /** Spare prints with its number, which must not be taken for it while it is covered. */
  #copies: Detection[] = [];

  constructor(
    readonly marker: PlannedMarker,
    since: number,
  ) {
    this.#seenAt = since;
    this.#size = marker.size;
  }

  /** Where it should be by now, or else where it was last. */
  expectedCorners(time: number): Quad | undefined {
    const elapsed = time - this.#seenAt;
    const ahead = elapsed > LONGEST_EXTRAPOLATION ? 0 : elapsed;
    const { x: right, y: down } = this.#velocity;
    return (
      this.#last && mapQuad(this.#last.corners, ({ x, y }) => ({ x: x + right * ahead, y: y + down * ahead }))
    );
  }

  isCopy(detection: Detection): boolean {
    return this.#copies.some((copy) => isSame(copy, detection));
  }

  /** Takes all that a search of the whole frame found with its number. Of several strangers none is chosen. */
  chooseAmong(found: readonly Detection[]): void {
    const [stranger, second] = found.filter((one) => !this.isCopy(one));
    const wasUndecided = this.#copies.length > 1 && found.length === 1;
    const chosen = (this.detection ??= wasUndecided ? found[0] : second ? undefined : stranger);
    this.#copies = found.filter((one) => !chosen || !isSame(one, chosen));
  }

  /** Ends a frame. `size` is how large it seemed on the table, if that is known. */
  conclude(time: number, size: number | undefined): void {
    const { detection } = this;
    if (!detection) return;
    const elapsed = time - this.#seenAt;
    const [from, to] = [centreOf((this.#last ?? detection).corners), centreOf(detection.corners)];
    const isJump = distanceBetween(from, to) > 2 * widthOf(detection.corners);
    const rate = elapsed > 0 && elapsed <= LONGEST_EXTRAPOLATION && !isJump ? 1 / elapsed : 0;
    this.#velocity = { x: (to.x - from.x) * rate, y: (to.y - from.y) * rate };
    this.#blur += (detection.blur - this.#blur) * (this.#last ? SMOOTHING : 1);
    this.#size += ((size ?? this.#size) - this.#size) * SMOOTHING;
    this.#last = detection;
    this.#seenAt = time;
  }

  /** `foreseen` is where the fit would show it, which tells the size of a marker that was never seen. */
  problems(time: number, isFitted: boolean, foreseen: Quad | undefined): CameraProblem[] {
    const { marker } = this;
    const corners = this.#last?.corners ?? foreseen;
    const pixels = corners ? widthOf(corners) : Infinity;
    const isBlurred = this.#blur > Math.max(MOST_BLUR.pixels, (MOST_BLUR.cells * pixels) / SQUARE_CELLS);
    const isMissing = time - this.#seenAt > MISSING_AFTER && this.#copies.length < 2;
    return [
      this.#copies.length > 0 && seenTwice(marker),
      isMissing && missing(marker, isFitted),
      pixels < FEWEST_PIXELS && tooSmall(marker, pixels, GOOD_PIXELS),
      Math.abs(this.#size / marker.size - 1) > MOST_SIZE_ERROR && wrongSize(marker, this.#size),
      isBlurred && blurred(marker),
    ].filter((problem) => problem !== false);
  }
}

function widthOf(corners: Quad): number {
  return Math.min(...sidesOf(corners));
}
