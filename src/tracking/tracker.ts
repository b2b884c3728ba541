import type { CameraProblem } from '../bridge/camera-state.js';
import type { Pose } from '../geometry/pose.js';
import { Calibration } from './calibration.js';
import type { CameraFit } from './camera-fit.js';
import { type Detection, Detector } from './detector/detector.js';
import { MarkerWatch } from './marker-watch.js';
import {
  isDark,
  mirrorOf,
  type Picture,
  type PictureSize,
  type Quad,
  regionRound,
  sidesOf,
} from './picture.js';
import type { CarriedMarker, MarkerPlan, TableMarker } from './plan.js';
import { DARK, gravestFirst } from './problems.js';
import { foresee, sight, type Sighting } from './sighting.js';

/** How far round its expected place a marker is looked for, in its own sides. One that was just seen is close. */
const SEARCH_MARGIN = { close: 0.25, wide: 0.6 };
/** Seconds between searches of the whole frame while nothing is lost, which find spare prints. */
const ROUTINE_SEARCH = 2;

export interface TrackerSettings {
  readonly plan: MarkerPlan;
  readonly cameraHeight: number;
  /** Seconds between searches of the whole frame while a marker is lost. */
  readonly searchInterval: number;
}

/** The robots' and bodies' markers to look for, by id, each with its carrier's pose as far as that is known. */
export type Expectations = ReadonlyMap<number, Pose | undefined>;

export interface Findings {
  /** The plan's markers that are in the frame. */
  readonly detections: readonly Detection[];
  /** None while there is no fit. */
  readonly sightings: readonly Sighting[];
  readonly problems: readonly CameraProblem[];
}

/** Turns the frames of one camera into poses. It has no clock: each frame comes with its time. */
export class Tracker {
  readonly #detector = new Detector();
  readonly #calibration: Calibration;
  readonly #watches = new Map<number, MarkerWatch>();
  #carried: readonly CarriedMarker[];
  #searchedAt = -Infinity;
  #sawTable = false;
  #isMirrored = false;

  constructor(
    readonly settings: TrackerSettings,
    readonly size: PictureSize,
  ) {
    this.#calibration = new Calibration(size, settings.cameraHeight);
    this.#carried = settings.plan.carried;
  }

  get fit(): CameraFit | undefined {
    return this.#calibration.fit;
  }

  /** Goes on with these markers on the robots and bodies, and the same fit. */
  carry(carried: readonly CarriedMarker[]): void {
    for (const { id } of this.#carried) this.#watches.delete(id);
    this.#carried = carried;
  }

  /** A frame as the table truly lies, which is what the detections and the fit refer to. */
  unmirror(frame: Picture): Picture {
    return this.#isMirrored ? mirrorOf(frame) : frame;
  }

  track(frame: Picture, time: number, expected: Expectations): Findings {
    const picture = this.unmirror(frame);
    const watches = this.#watchesFor(expected, time);
    for (const watch of watches) watch.detection = this.#findNearby(picture, watch, time, expected);
    if (this.#isSearchDue(watches, time)) {
      this.#searchedAt = time;
      const found = this.#search(picture, watches);
      for (const watch of watches) watch.chooseAmong(found.filter(({ id }) => id === watch.marker.id));
    }

    const onTable = new Map<TableMarker, Quad>();
    for (const { marker, detection } of watches) {
      if (marker.role === 'table' && detection) onTable.set(marker, detection.corners);
    }
    this.#sawTable = onTable.size > 0;
    this.#calibration.observe(onTable, time);

    const camera = this.fit?.camera;
    const sightings: Sighting[] = [];
    const problems = [...this.#calibration.problems];
    for (const watch of watches) {
      const { marker, detection } = watch;
      const seen =
        camera && detection && marker.role !== 'table' ? sight(camera, marker, detection.corners) : undefined;
      if (seen?.sighting) sightings.push(seen.sighting);
      watch.conclude(time, seen?.size);
      const foreseen = detection ? undefined : this.#foresee(watch, expected);
      problems.push(...watch.problems(time, camera !== undefined, foreseen));
    }
    const detections = watches.flatMap(({ detection }) => detection ?? []);
    if (problems.some(({ code }) => code === 'missing') && isDark(picture)) {
      const others = problems.filter(({ code }) => code !== 'missing');
      return { detections, sightings, problems: gravestFirst([DARK, ...others]) };
    }
    return { detections, sightings, problems: gravestFirst(problems) };
  }

  /** Many webcams and phones mirror their picture, in which no marker can be read. */
  #search(picture: Picture, watches: readonly MarkerWatch[]): Detection[] {
    const countOnTable = (found: readonly Detection[]): number =>
      this.settings.plan.table.filter((marker) => found.some(({ id }) => id === marker.id)).length;
    const found = this.#detector.findAll(picture, !this.fit);
    if (countOnTable(found) > 0 || watches.some(({ detection }) => detection)) return found;
    const inMirror = this.#detector.findAll(mirrorOf(picture));
    if (countOnTable(inMirror) < 2) return found;
    this.#isMirrored = !this.#isMirrored;
    return inMirror;
  }

  #watchesFor(expected: Expectations, time: number): MarkerWatch[] {
    const wanted = this.#carried.filter(({ id }) => expected.has(id));
    return [...this.settings.plan.table, ...wanted].map((marker) => {
      const watch = this.#watches.get(marker.id) ?? new MarkerWatch(marker, time);
      this.#watches.set(marker.id, watch);
      return watch;
    });
  }

  /** First where the last frames lead, which no delay affects, and then where the wheels have taken its twin. */
  #findNearby(
    picture: Picture,
    watch: MarkerWatch,
    time: number,
    expected: Expectations,
  ): Detection | undefined {
    const findAt = (corners: Quad | undefined, margin = SEARCH_MARGIN.wide): Detection | undefined => {
      if (!corners) return undefined;
      const region = regionRound(corners, margin * Math.max(...sidesOf(corners)), picture);
      const detection = this.#detector.findOne(picture, region, watch.marker.id);
      return detection && !watch.isCopy(detection) ? detection : undefined;
    };
    const corners = watch.expectedCorners(time);
    const close = watch.detection && findAt(corners, SEARCH_MARGIN.close);
    return close ?? findAt(corners) ?? findAt(this.#foresee(watch, expected));
  }

  #foresee({ marker }: MarkerWatch, expected: Expectations): Quad | undefined {
    const [camera, pose] = [this.fit?.camera, expected.get(marker.id)];
    return camera && pose && marker.role !== 'table' ? foresee(camera, marker, pose) : undefined;
  }

  #isSearchDue(watches: readonly MarkerWatch[], time: number): boolean {
    // Before a robot is believed, it must be known whether the table has vanished because the camera was knocked.
    const seesTable = watches.some(({ marker, detection }) => marker.role === 'table' && detection);
    if (this.#sawTable && !seesTable) return true;
    const isAnyLost = watches.some(({ detection }) => !detection);
    return time - this.#searchedAt >= (isAnyLost ? this.settings.searchInterval : ROUTINE_SEARCH);
  }
}
