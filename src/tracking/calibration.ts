import type { CameraProblem } from '../bridge/camera-state.js';
import { distanceBetween } from '../geometry/pose.js';
import { type CameraFit, fitCamera } from './camera-fit.js';
import { findMislaid } from './mislaid.js';
import { cornerOf, mapQuad, type PictureSize, type Quad } from './picture.js';
import type { TableMarker } from './plan.js';
import { BUMPED, moved, poorFit, wrongCorner } from './problems.js';

/** In picture widths: 1.2 pixels at 720p. Noise and changes of light move a marker by less. */
const LEAST_SHIFT = 1.2 / 1280;
/** The fit is made again each time that a marker has been averaged over so many frames. */
const AVERAGES = [2, 8, 32];
const SECONDS_BETWEEN_FITS = 0.4;
/** Seconds. A marker that a hand half covers seems shifted for less. */
const LONGEST_DISTURBANCE = 1;
/** A fit beyond the first figure is warned of, and one beyond the second is not used. */
const ERROR_LIMITS = [0.45, 1.2] as const;
const SCALE_LIMITS = [0.08, 0.15] as const;
/** A share of the error. A shove may lower it a little by chance. */
const CLEARLY_BETTER = 0.7;
/** Centimetres. A camera that sags shifts some markers before the others, and they disagree by this much. */
const CREEP_ERROR = 0.15;

/** A table marker's stay at one place in the picture, with its corners averaged. */
interface Stay {
  readonly marker: TableMarker;
  readonly since: number;
  readonly corners: Quad;
  readonly frames: number;
}

/** Keeps a camera fitted to the table markers, while they are covered, shoved, or the camera is bumped. */
export class Calibration {
  readonly #stays = new Map<TableMarker, Stay>();
  #fit: CameraFit | undefined;
  /** What the fit was made from. */
  #basis = new Map<TableMarker, Stay>();
  #isBumped = false;
  /** Why the last attempt was not taken. */
  #objections: CameraProblem[] = [];
  #lastAttempt = { time: -Infinity, evidence: '' };

  constructor(
    readonly size: PictureSize,
    readonly typedHeight: number,
  ) {}

  /** Undefined until there is one, and while the camera has moved. */
  get fit(): CameraFit | undefined {
    return this.#isBumped ? undefined : this.#fit;
  }

  get problems(): CameraProblem[] {
    if (this.#isBumped) return [BUMPED, ...this.#objections];
    return this.#fit && exceeds(this.#fit, 0)
      ? [poorFit(this.#fit, true), ...this.#objections]
      : this.#objections;
  }

  /** Takes the table markers that one frame shows. */
  observe(seen: ReadonlyMap<TableMarker, Quad>, time: number): void {
    const arrivals = [...seen].filter(([marker, corners]) => this.#extendStay(marker, corners, time));
    const witnesses = [...seen].filter(([marker]) => this.#basis.has(marker));
    const shifted = witnesses.filter(([marker, corners]) => this.#hasShifted(marker, corners)).length;
    // A marker that was shoved earlier tells nothing by still being there, when it is the only one in sight.
    const isKnown = !this.#isBumped && witnesses.every(([marker]) => this.#isObjectedTo(marker));
    if (!isKnown && witnesses.length > 0) {
      const isBumped = shifted > witnesses.length / 2;
      if (isBumped !== this.#isBumped) this.#objections = [];
      this.#isBumped = isBumped;
    }
    // When the camera has moved, what is known of the hidden markers is void.
    if (arrivals.length > (this.#isBumped ? 0 : 1)) {
      for (const marker of this.#stays.keys()) if (!seen.has(marker)) this.#stays.delete(marker);
    }
    this.#attemptFit(time);
  }

  /** Says whether the marker has left an earlier place. */
  #extendStay(marker: TableMarker, seen: Quad, time: number): boolean {
    const stay = this.#stays.get(marker);
    if (!stay || this.#isApart(stay.corners, seen)) {
      this.#stays.set(marker, { marker, since: time, corners: seen, frames: 1 });
      return stay !== undefined;
    }
    if (stay.frames >= Math.max(...AVERAGES)) return false;
    const frames = stay.frames + 1;
    const corners = mapQuad(stay.corners, ({ x, y }, index) => ({
      x: x + (cornerOf(seen, index).x - x) / frames,
      y: y + (cornerOf(seen, index).y - y) / frames,
    }));
    this.#stays.set(marker, { ...stay, corners, frames });
    return false;
  }

  #attemptFit(time: number): void {
    if (time - this.#lastAttempt.time < SECONDS_BETWEEN_FITS) return;
    const stays = this.#usableStays(time);
    const evidence = stays
      .map(({ since, frames }) => `${since} ${AVERAGES.findLast((n) => n <= frames)}`)
      .join();
    if (stays.length < (this.#fit ? 3 : 4) || evidence === this.#lastAttempt.evidence) return;
    this.#lastAttempt = { time, evidence };

    const fit = this.#fitTo(stays);
    const kept = this.fit;
    if (kept) this.#improve(kept, fit, stays);
    else if (exceeds(fit, 1)) this.#objections = objectTo(fit, stays);
    else this.#adopt(fit, stays);
  }

  #usableStays(time: number): Stay[] {
    if (!this.#fit) return [...this.#stays.values()];
    if (this.#isBumped) return [...this.#stays.values()].filter(({ frames }) => frames > 1);
    return [...new Set([...this.#basis.keys(), ...this.#stays.keys()])].flatMap((marker) => {
      const [stay, used] = [this.#stays.get(marker), this.#basis.get(marker)];
      const isSettled = stay && stay.frames > 1 && time - stay.since >= LONGEST_DISTURBANCE;
      return (stay && (isSettled || stay.since === used?.since) ? stay : used) ?? [];
    });
  }

  /** Markers in new places may have been put right, or shoved by a robot. The fit's error tells which. */
  #improve(kept: CameraFit, fit: CameraFit, stays: Stay[]): void {
    const shifted = stays.filter(({ marker, corners }) => this.#hasShifted(marker, corners));
    const added = stays.filter(({ marker }) => !this.#basis.has(marker));
    let allowed = Math.max(kept.error, ERROR_LIMITS[0]);
    if (shifted.length === 1) allowed = CLEARLY_BETTER * kept.error;
    else if (shifted.length > 1) allowed = kept.error + CREEP_ERROR;
    if (shifted.length + added.length === 0 || fit.error <= allowed) this.#adopt(fit, stays);
    else this.#objections = (shifted.length > 0 ? shifted : added).map(({ marker }) => moved(marker));
  }

  #adopt(fit: CameraFit, stays: Stay[]): void {
    this.#fit = fit;
    this.#basis = new Map(stays.map((stay) => [stay.marker, stay]));
    this.#isBumped = false;
    this.#objections = [];
  }

  #fitTo(stays: Stay[]): CameraFit {
    const landmarks = stays.map(({ marker, corners }) => ({ ...marker, corners }));
    return fitCamera(
      landmarks,
      this.size,
      this.typedHeight,
      stays.length < 4 ? this.#fit?.camera.lens : undefined,
    );
  }

  #isObjectedTo({ id }: TableMarker): boolean {
    return this.#objections.some(({ marker }) => marker === id);
  }

  #hasShifted(marker: TableMarker, corners: Quad): boolean {
    const used = this.#basis.get(marker);
    return used !== undefined && this.#isApart(used.corners, corners);
  }

  #isApart(one: Quad, other: Quad): boolean {
    const total = one.reduce(
      (sum, corner, index) => sum + distanceBetween(corner, cornerOf(other, index)),
      0,
    );
    return total / 4 > LEAST_SHIFT * this.size.width;
  }
}

function exceeds({ error, scale }: CameraFit, limit: 0 | 1): boolean {
  return !(error <= ERROR_LIMITS[limit] && Math.abs(scale - 1) <= SCALE_LIMITS[limit]);
}

function objectTo(fit: CameraFit, stays: Stay[]): CameraProblem[] {
  const mislaid = stays.length >= 4 ? findMislaid(stays) : [];
  return mislaid.length > 0 ? mislaid.map((pair) => wrongCorner(...pair)) : [poorFit(fit, false)];
}
