import type { CameraProblem } from '../bridge/camera-state.js';
import type { Pose } from '../geometry/pose.js';
import type { Detection } from './detector/detector.js';
import { isDark, type Picture } from './picture.js';
import { type CarriedMarker, type MarkerPlan, titleOf } from './plan.js';
import { DARK, missing } from './problems.js';
import { sight } from './sighting.js';
import { Tracker } from './tracker.js';

/** Frames that wait for the first fit: five minutes' worth. Older ones are given up. */
const MOST_WAITING = 9000;
/** A problem is remarked on if it is in this share of the frames, and so is a marker that is missing from it. */
const NOTABLE_SHARE = 0.2;

export interface FilmedPose {
  readonly frame: number;
  readonly time: number;
  readonly marker: CarriedMarker;
  readonly pose: Pose;
}

/** Follows a film's robots frame by frame. Frames before the table markers were all seen get their poses later. */
export class FilmPoses {
  readonly #robots: readonly CarriedMarker[];
  readonly #expected: Map<number, undefined>;
  /** In how many frames each marker was seen, and each problem. */
  readonly #sightings = new Map<number, number>();
  readonly #problems = new Map<string, { problem: CameraProblem; frames: number }>();
  #frames = 0;
  #isDark = true;
  #tracker: Tracker | undefined;
  #waiting: { frame: number; time: number; detections: readonly Detection[] }[] | undefined = [];

  constructor(
    readonly plan: MarkerPlan,
    readonly cameraHeight: number,
  ) {
    this.#robots = plan.carried.filter(({ role }) => role === 'robot');
    this.#expected = new Map(this.#robots.map(({ id }) => [id, undefined]));
  }

  add(picture: Picture, time: number): FilmedPose[] {
    const { plan, cameraHeight } = this;
    this.#tracker ??= new Tracker({ plan, cameraHeight, searchInterval: 0 }, picture);
    const { detections, problems } = this.#tracker.track(picture, time, this.#expected);
    this.#count(detections, problems);
    this.#isDark &&= isDark(picture);
    const shot = { frame: this.#frames++, time, detections };
    const camera = this.#tracker.fit?.camera;
    if (!camera) {
      if (this.#waiting && this.#waiting.push(shot) > MOST_WAITING) this.#waiting.shift();
      return [];
    }

    const shots = [...(this.#waiting ?? []), shot];
    this.#waiting = undefined;
    return shots.flatMap(({ frame, time, detections }) =>
      this.#robots.flatMap((marker) => {
        const corners = detections.find(({ id }) => id === marker.id)?.corners;
        const pose = corners && sight(camera, marker, corners).sighting?.pose;
        return pose ? [{ frame, time, marker, pose }] : [];
      }),
    );
  }

  /** What was wrong with the film so far, in sentences. */
  remarks(): string[] {
    const frames = this.#frames;
    const seen = ({ id }: { id: number }): number => this.#sightings.get(id) ?? 0;
    const lasting = [...this.#problems.values()].filter((entry) => entry.frames >= NOTABLE_SHARE * frames);
    if (this.#sightings.size === 0 && this.#isDark) return [DARK.message];
    return [
      ...lasting.map(({ problem }) => problem.message),
      ...this.plan.table
        .filter((marker) => seen(marker) === 0)
        .map((marker) => missing(marker, false).message),
      ...this.#robots
        .filter((marker) => seen(marker) <= (1 - NOTABLE_SHARE) * frames)
        .map((marker) => `${titleOf(marker)} is seen in ${seen(marker)} of ${frames} frames.`),
      ...(this.#robots.length === 0 ? ['The world has no robot that carries a marker. Add one.'] : []),
    ];
  }

  #count(detections: readonly Detection[], problems: readonly CameraProblem[]): void {
    for (const { id } of detections) this.#sightings.set(id, (this.#sightings.get(id) ?? 0) + 1);
    for (const problem of problems.filter(({ code }) => code !== 'missing')) {
      const key = `${problem.code} ${problem.marker}`;
      this.#problems.set(key, { problem, frames: (this.#problems.get(key)?.frames ?? 0) + 1 });
    }
  }
}
