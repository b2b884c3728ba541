import { isDeepStrictEqual } from 'node:util';
import { distanceBetween, wrapAngle } from '../geometry/pose.js';
import type { Clock } from '../support/clock.js';
import { Capture, type Frame } from './capture/capture.js';
import { FrameTiming } from './capture/frame-timing.js';
import { PROJECTOR_IDS } from './codes.js';
import { describeFit, toPair } from './describe.js';
import { Detector } from './detector/detector.js';
import { EmulatedCamera, type Subject, webcamOver } from './emulated-camera.js';
import type { Answers, News, Order, PipelineSetup, ProjectedMarker } from './messages.js';
import { centreOf, type Picture } from './picture.js';
import type { MarkerPlan } from './plan.js';
import { gravestFirst } from './problems.js';
import { toJpeg } from './snapshot.js';
import { type Expectations, Tracker } from './tracker.js';

/** Seconds. A robot that was put down elsewhere must be seen several times within one. */
const SEARCH_INTERVAL = 0.2;
/** In centimetres and radians. A picture cannot stay the same while a robot moves further. */
const LEAST_MOVE = { distance: 0.3, angle: 0.05 };

/** From a camera's frames to news of what they show. It runs in a thread of its own. */
export class Pipeline {
  readonly #capture: Capture | undefined;
  readonly #questions = new Set<keyof Answers>();
  readonly #emulatedTiming = new FrameTiming();
  #plan: MarkerPlan;
  #tracker: Tracker | undefined;
  #emulated: EmulatedCamera | undefined;
  #expected: Expectations = new Map();
  /** What was expected when the picture last changed. */
  #expectedThen: Expectations = new Map();

  constructor(
    readonly setup: PipelineSetup,
    readonly clock: Clock,
    readonly tell: (news: News) => void,
  ) {
    const { source } = setup;
    this.#plan = setup.plan;
    if (source.kind === 'emulated') return;
    this.#capture = new Capture(source, clock, {
      frame: (frame) => this.take(frame),
      lost: (problem) => tell({ type: 'lost', problem }),
    });
  }

  obey(order: Order): void {
    switch (order.type) {
      case 'expect':
        return void (this.#expected = order.expected);
      case 'plan':
        return this.#changePlan(order.plan);
      case 'scene':
        return this.#film(order.subjects);
      case 'ask':
        return void this.#questions.add(order.question);
      case 'lagging':
        return this.#capture?.reopen('lagging', order.what);
      case 'close':
        return this.#capture?.close();
    }
  }

  take({ picture, arrivedAt, rate, isRepeat, problem }: Frame): void {
    if (!isRepeat) this.#expectedThen = this.#expected;
    else if (hasMoved(this.#expectedThen, this.#expected)) return;

    const tracker = this.#trackerFor(picture);
    const findings = tracker.track(picture, arrivedAt, this.#expected);
    this.tell({
      type: 'frame',
      ...findings,
      problems: problem ? gravestFirst([problem, ...findings.problems]) : findings.problems,
      arrivedAt,
      rate,
      size: [picture.width, picture.height],
      fit: tracker.fit ? describeFit(tracker.fit, this.#plan) : null,
      answers: {
        ...(this.#questions.delete('picture') && { picture: toJpeg(tracker.unmirror(picture)) }),
        ...(this.#questions.delete('projected') && {
          projected: this.#findProjected(tracker.unmirror(picture)),
        }),
      },
    });
  }

  #trackerFor({ width, height }: Picture): Tracker {
    const known = this.#tracker;
    if (known?.size.width === width && known.size.height === height) return known;
    const settings = {
      plan: this.#plan,
      cameraHeight: this.setup.cameraHeight,
      searchInterval: SEARCH_INTERVAL,
    };
    return (this.#tracker = new Tracker(settings, { width, height }));
  }

  /** The fit outlives an edit of the world, unless that moves the table markers. */
  #changePlan(plan: MarkerPlan): void {
    if (isDeepStrictEqual(plan.table, this.#plan.table)) this.#tracker?.carry(plan.carried);
    else this.#tracker = this.#emulated = undefined;
    this.#plan = plan;
  }

  #film(subjects: readonly Subject[]): void {
    const arrivedAt = this.clock.now();
    const timing = this.#emulatedTiming;
    timing.admit(arrivedAt);
    this.#emulated ??= new EmulatedCamera(webcamOver(this.#plan, this.setup.cameraHeight), this.#plan);
    const picture = this.#emulated.shoot(subjects);
    this.take({ picture, arrivedAt, rate: timing.rate, isRepeat: false, problem: undefined });
  }

  #findProjected(picture: Picture): ProjectedMarker[] {
    const camera = this.#tracker?.fit?.camera;
    if (!camera) return [];
    return new Detector()
      .findAll(picture, true)
      .filter(({ id }) => PROJECTOR_IDS.includes(id))
      .map(({ id, corners: pixels }) => {
        const corners = pixels.map((pixel) => camera.locate(pixel, 0));
        return { id, pos: toPair(centreOf(corners), 2), corners: corners.map((corner) => toPair(corner, 2)) };
      });
  }
}

function hasMoved(before: Expectations, after: Expectations): boolean {
  return [...after].some(([id, pose]) => {
    const earlier = before.get(id);
    if (!pose || !earlier) return false;
    const turn = Math.abs(wrapAngle(pose.angle - earlier.angle));
    return distanceBetween(pose, earlier) > LEAST_MOVE.distance || turn > LEAST_MOVE.angle;
  });
}
