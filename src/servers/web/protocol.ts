import type { CameraImage, Pair, RobotReadings } from '../../bridge/state.js';
import type { Point } from '../../geometry/pose.js';
import type { RailwayLayout } from '../../railway/snapshot.js';
import type { Rgba } from '../../support/color.js';

// What the web server and its page say to each other, beyond the arena's state.

/** A robot in its own frame, with x ahead and y to the left. */
export interface ModelView {
  /** As its makers write it, such as "Thymio II". */
  readonly title: string;
  /** Of the smallest circle about the axle's middle that holds it. */
  readonly radius: number;
  /** Its corners. A round robot has none. */
  readonly outline: readonly Point[];
  readonly axle: number;
  readonly topSpeed: number;
  readonly color: Rgba;
  readonly proximity: {
    readonly range: number;
    readonly highest: number;
    readonly sensors: readonly (Point & { readonly angle: number })[];
  } | null;
}

export type BodyView = { readonly index: number; readonly movable: boolean; readonly color: Rgba } & (
  { readonly type: 'box'; readonly size: Pair } | { readonly type: 'cylinder'; readonly radius: number }
);

/** All that stays the same until another world is loaded. */
export interface WorldView {
  /** Counts the worlds loaded. */
  readonly revision: number;
  readonly width: number;
  readonly height: number;
  readonly color: Rgba;
  readonly hasGround: boolean;
  readonly bodies: readonly BodyView[];
  readonly railways: readonly RailwayLayout[];
  readonly models: Readonly<Record<string, ModelView>>;
}

export interface PlaybackView {
  readonly start: number;
  readonly end: number;
  readonly paused: boolean;
  readonly speed: number;
  readonly marks: readonly { readonly time: number; readonly label: string }[];
}

/** What a page wants with its next state. Robots go by their position in the state's list. */
export interface Interest {
  readonly selected: number | null;
  readonly rays: readonly number[];
}

/** Comes just before the state that a page asked for. */
export interface Details {
  readonly worldRevision: number;
  readonly playback: PlaybackView | null;
  readonly selected: (RobotReadings & { readonly name: string; readonly camera: CameraImage }) | null;
  /** For each proximity sensor, the centimetres to what it senses. */
  readonly rays: readonly { readonly robot: number; readonly lengths: readonly number[] }[];
}

export type ClientMessage =
  | ({ readonly type: 'next' } & Interest)
  | { readonly type: 'drive'; readonly robot: string; readonly speed: Pair; readonly token?: string }
  | { readonly type: 'hold' | 'halt' };

export interface StreamError {
  readonly error: string;
  readonly status: number;
}

export const MOST_RAY_ROBOTS = 48;
