import type { LinkState, Pair } from './state.js';

// What the API, the viewer and recordings say of the overhead camera. It never holds a picture.

/** These words are public, and stay as they are. The gravest come first. */
export const CAMERA_PROBLEMS = [
  'offline',
  'frozen',
  'lagging',
  'dark',
  'bumped',
  'wrong-corner',
  'poor-fit',
  'mismatch',
  'seen-twice',
  'missing',
  'moved',
  'too-small',
  'wrong-size',
  'blurred',
] as const;

export interface CameraProblem {
  readonly code: (typeof CAMERA_PROBLEMS)[number];
  /** The id of the marker that it is about. */
  readonly marker: number | null;
  /** What is wrong, and what to do. */
  readonly message: string;
}

export interface FitState {
  /** Centimetres by which the table markers' corners miss their places, as a root mean square. */
  readonly error: number;
  readonly height: number;
  /** From straight down. */
  readonly tilt: number;
  readonly fieldOfView: number;
  /** The arena's edge, in pixels. */
  readonly outline: readonly Pair[];
}

export interface MarkerState {
  readonly id: number;
  readonly role: 'table' | 'robot' | 'body';
  readonly name: string;
  /** The side of its black square. */
  readonly size: number;
  readonly height: number;
  /** Of its centre and its top. One on a robot follows the twin. */
  readonly pos: Pair;
  readonly angle: number;
  /** In pixels, clockwise from its top left. Null while it is not seen. */
  readonly corners: readonly Pair[] | null;
}

/** What the camera does for a real robot's twin. */
export interface TwinState {
  readonly name: string;
  /** Whether a sighting was believed within the last second. */
  readonly corrected: boolean;
  /** How far sightings have moved and turned it in the last `seconds`. Opposite corrections cancel. */
  readonly distance: number;
  readonly angle: number;
  readonly seconds: number;
}

export interface CameraState {
  /** Without any password. */
  readonly source: string;
  readonly state: LinkState;
  /** Of its frames, in pixels. */
  readonly size: Pair | null;
  readonly frameRate: number;
  /** From a frame's exposure to its arrival, as given or estimated. */
  readonly delay: number | null;
  readonly fit: FitState | null;
  readonly markers: readonly MarkerState[];
  /** Recordings of the first release lack it. */
  readonly twins?: readonly TwinState[];
  readonly problems: readonly CameraProblem[];
}
