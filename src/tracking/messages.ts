import type { CameraProblem, FitState } from '../bridge/camera-state.js';
import type { Pair } from '../bridge/state.js';
import type { CameraSource } from './capture/source.js';
import type { Subject } from './emulated-camera.js';
import type { MarkerPlan } from './plan.js';
import type { Expectations, Findings } from './tracker.js';

// What passes between a session and the thread that reads its camera.

export interface PipelineSetup {
  readonly source: CameraSource;
  readonly plan: MarkerPlan;
  readonly cameraHeight: number;
}

/** A marker that the projector shows, in the arena's centimetres. */
export interface ProjectedMarker {
  readonly id: number;
  readonly pos: Pair;
  readonly corners: readonly Pair[];
}

/** What may be asked of the next frame. */
export interface Answers {
  readonly picture: Uint8Array;
  readonly projected: readonly ProjectedMarker[];
}

export type Order =
  | { readonly type: 'expect'; readonly expected: Expectations }
  | { readonly type: 'plan'; readonly plan: MarkerPlan }
  /** For the emulated camera to film. */
  | { readonly type: 'scene'; readonly subjects: readonly Subject[] }
  | { readonly type: 'ask'; readonly question: keyof Answers }
  /** `what` goes on from "The camera". */
  | { readonly type: 'lagging'; readonly what: string }
  | { readonly type: 'close' };

export interface FrameNews extends Findings {
  readonly type: 'frame';
  readonly arrivedAt: number;
  readonly size: Pair;
  readonly rate: number;
  readonly fit: FitState | null;
  readonly answers: Partial<Answers>;
}

export type News = FrameNews | { readonly type: 'lost'; readonly problem: CameraProblem };

/** The session's end of a pipeline. */
export interface PipelinePort {
  send(order: Order): void;
  close(): Promise<void>;
}

export type OpenPipeline = (setup: PipelineSetup, hear: (news: News) => void) => PipelinePort;
