import type { SensorReport } from '../bridge/state.js';
import type { Wheels } from '../geometry/wheels.js';

// Between a trial and a thread in which a JavaScript file runs.

export interface Script {
  readonly robot: string;
  readonly path: string;
}

export interface ScriptSetup {
  readonly seed: number;
  readonly path: string;
  readonly robots: readonly string[];
  /** Holds the index of the robot whose program was called last, which can be read even while that hangs. */
  readonly called: Int32Array;
}

/** The lists are in the robots' order. A program that has ended gets no readings. */
export interface ScriptRequest {
  readonly time: number;
  readonly readings: readonly (SensorReport | undefined)[];
}

export interface ScriptFailure {
  /** Completes "The program has ended: ...". */
  readonly reason: string;
  /** It is no program at all, so it would fail in every trial. */
  readonly isUnusable?: boolean;
}

/** The answer to the setup, and to each request. */
export type ScriptAnswer = readonly (Wheels | ScriptFailure | undefined)[];
