import type { Bridge } from '../../bridge/bridge.js';
import type { CameraProblem, CameraState, MarkerState, TwinState } from '../../bridge/camera-state.js';
import { CameraDelay } from '../../bridge/physical/camera-delay.js';
import { CORRECTION_SPAN } from '../../bridge/physical/corrections.js';
import type { Twin } from '../../bridge/physical/twin.js';
import { compose, type Pose, toDegrees } from '../../geometry/pose.js';
import { within } from '../../support/clock.js';
import { Refusal } from '../../support/errors.js';
import { round } from '../../support/numbers.js';
import type { CameraSource } from '../capture/source.js';
import { cellsOf, PROJECTOR_IDS } from '../codes.js';
import { toPair } from '../describe.js';
import type { Answers, FrameNews, News, OpenPipeline, PipelinePort } from '../messages.js';
import type { MarkerPlan, PlannedMarker } from '../plan.js';
import { gravestFirst, mismatch } from '../problems.js';
import { openThread } from '../thread.js';
import type { World } from '../../world/world.js';
import { type Carrier, Carriers } from './marked-objects.js';
import { CameraEmulation } from './emulation.js';
import { CameraLog } from './log.js';
import type { Session } from '../../session/session.js';

/** Seconds that a question waits for a frame. */
const ANSWER_WITHIN = 2;
/** Seconds for which one picture serves every viewer, so that many cost no more than one. */
const PICTURE_LASTS = 0.2;
/** Seconds after its last sighting for which a twin counts as being corrected. */
const SIGHTING_LASTS = 1;

/** Seconds of delay above which a camera lags, and below which it has recovered. */
const LAG = { above: 0.5, below: 0.4 };

export interface CameraOptions {
  readonly source: CameraSource;
  /** Of its lens above the table. */
  readonly height: number;
  readonly delay?: number;
  /** It is asked again for each new world. */
  readonly planFor: (world: World) => MarkerPlan;
  /** What stands in for the camera's thread. */
  readonly open?: OpenPipeline;
}

/** An overhead camera that keeps a session's twins and marked bodies where the real ones are. */
export class OverheadCamera {
  readonly #bridge: Bridge;
  readonly #carriers: Carriers;
  readonly #log: CameraLog;
  readonly #port: PipelinePort;
  readonly #emulation: CameraEmulation | undefined;
  readonly #waiting = new Set<(frame: FrameNews) => void>();
  #news: News | undefined;
  #lag: CameraProblem | undefined;
  #picture: { askedAt: number; answer: Promise<Uint8Array> } | undefined;

  constructor(
    readonly session: Session,
    readonly options: CameraOptions,
  ) {
    const { bridge } = session;
    const { source, height, delay, planFor, open = openThread } = options;
    this.#bridge = bridge;
    this.#carriers = new Carriers(bridge, planFor, new CameraDelay(delay));
    session.devices.fleet.on('bound', () => this.#carriers.watchRobots());
    this.#log = new CameraLog(session.log, bridge.journal, source.label);
    this.#port = open({ source, plan: this.#carriers.plan, cameraHeight: height }, (news) =>
      this.#hear(news),
    );
    this.#carriers.on('plan', (plan) => this.#port.send({ type: 'plan', plan }));
    bridge.stateParts.add(() => ({ camera: this.state() }));
    session.onClose(() => this.#port.close());
    if (source.kind === 'emulated')
      this.#emulation = new CameraEmulation(session, this.#carriers, this.#port, delay);
  }

  state(): CameraState {
    const frame = this.#frame;
    const { plan, followed } = this.#carriers;
    const delay = this.#carriers.delay.seconds;
    const describe = ({ id, role, name, size, height }: PlannedMarker, pose: Pose): MarkerState => {
      const corners = frame?.detections.find((detection) => detection.id === id)?.corners;
      const place = { pos: toPair(pose, 2), angle: round(toDegrees(pose.angle), 1) % 360 };
      return { id, role, name, size, height, ...place, corners: corners?.map((at) => toPair(at, 1)) ?? null };
    };
    return {
      source: this.options.source.label,
      state: frame ? 'online' : this.#news ? 'offline' : 'connecting',
      size: frame?.size ?? null,
      frameRate: round(frame?.rate ?? 0, 1),
      delay: delay === undefined ? null : round(delay, 3),
      fit: frame?.fit ?? null,
      markers: [
        ...plan.table.map((marker) => describe(marker, { ...marker.centre, angle: Math.PI / 2 })),
        ...followed.map(({ marker, body }) => describe(marker, compose(body, marker.offset))),
      ],
      twins: followed.flatMap(({ marker, physical }) =>
        physical ? describeTwin(marker.name, physical.twin) : [],
      ),
      problems: this.#problems,
    };
  }

  /** Resolves once every real robot has been seen, and so may drive, or else after these seconds. */
  async untilRobotsAreSeen(seconds: number): Promise<void> {
    const isSeen = ({ physical }: Carrier): boolean => !physical || physical.isSighted;
    await this.#awaitFrame(seconds, () => this.#carriers.followed.every(isSeen) || undefined);
  }

  /** A JPEG of the next frame. */
  picture(): Promise<Uint8Array> {
    const now = this.session.clock.now();
    if (!this.#picture || now - this.#picture.askedAt > PICTURE_LASTS) {
      this.#picture = { askedAt: now, answer: this.#ask('picture') };
    }
    return this.#picture.answer;
  }

  /** The markers for the projector to show, in rows from the top with "1" for white. */
  pattern(): { id: number; rows: string[] }[] {
    return PROJECTOR_IDS.map((id) => ({ id, rows: cellsOf(id).map((row) => row.map(Number).join('')) }));
  }

  /** Where the next frame shows the projector's markers. */
  async projected(): Promise<Answers['projected']> {
    if (this.#frame?.fit === null) throw this.#refusal('The camera is not fitted to the table yet.');
    return this.#ask('projected');
  }

  get #frame(): FrameNews | undefined {
    return this.#news?.type === 'frame' ? this.#news : undefined;
  }

  get #problems(): readonly CameraProblem[] {
    const news = this.#news;
    if (news?.type === 'lost') return [news.problem];
    const wrong = this.#carriers.followed.filter(({ physical }) => physical?.hasWrongMarker);
    const ours = [...(this.#lag ? [this.#lag] : []), ...wrong.map(({ marker }) => mismatch(marker))];
    return gravestFirst([...ours, ...(news?.problems ?? [])]);
  }

  #hear(news: News): void {
    this.#news = news;
    this.#emulation?.hear(news);
    this.#log.follow(this.#problems, this.#frame, this.#bridge.options.clock.now());
    if (news.type === 'lost') return;
    this.#carriers.see(news.sightings, news.arrivedAt);
    this.#port.send({ type: 'expect', expected: this.#carriers.expectations() });
    for (const answer of this.#waiting) answer(news);
    this.#checkLag();
  }

  /** Frames that have piled up in a buffer go with the connection. If that does not help, the warning stays. */
  #checkLag(): void {
    const seconds = this.options.delay === undefined ? (this.#carriers.delay.seconds ?? 0) : 0;
    if (seconds < LAG.below) this.#lag = undefined;
    if (seconds <= LAG.above || this.#lag) return;
    const what = `is more than ${LAG.above} s behind`;
    const cure = 'Lower its resolution or its rate, or connect it by a cable.';
    this.#lag = {
      code: 'lagging',
      marker: null,
      message: `The camera ${this.options.source.label} ${what}. ${cure}`,
    };
    this.#port.send({ type: 'lagging', what: `${what}, and is opened again.` });
  }

  async #ask<Question extends keyof Answers>(question: Question): Promise<Answers[Question]> {
    if (this.#news?.type === 'lost') throw this.#refusal('There is no picture.');
    this.#port.send({ type: 'ask', question });
    const answer = await this.#awaitFrame<Answers[Question]>(
      ANSWER_WITHIN,
      ({ answers }) => answers[question],
    );
    if (!answer) throw this.#refusal('The camera has sent no picture yet.');
    return answer;
  }

  /** The first thing that `pick` makes of a frame, unless none comes in time. */
  async #awaitFrame<Result>(
    seconds: number,
    pick: (frame: FrameNews) => Result | undefined,
  ): Promise<Result | undefined> {
    let listener: (frame: FrameNews) => void = () => undefined;
    const picked = new Promise<Result>((resolve) => {
      listener = (frame) => {
        const result = pick(frame);
        if (result !== undefined) resolve(result);
      };
    });
    this.#waiting.add(listener);
    const result = await within(this.session.clock, seconds, picked);
    this.#waiting.delete(listener);
    return result;
  }

  #refusal(what: string): Refusal {
    return new Refusal(`${what} ${this.#problems[0]?.message ?? 'Ask again in a moment.'}`, 'conflict');
  }
}

function describeTwin(name: string, { corrections, unseenFor }: Twin): TwinState {
  const { position, angle } = corrections;
  return {
    name,
    corrected: unseenFor < SIGHTING_LASTS,
    distance: round(position, 1),
    angle: round(toDegrees(angle), 1),
    seconds: CORRECTION_SPAN,
  };
}
