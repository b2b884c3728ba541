// What the API, the viewer and recordings say of a railway: plain JSON, in world centimetres and degrees.

type Position = readonly [x: number, y: number];

/** A `specialPlace` is a tunnel mouth. Passengers alight at a `station` and board at a `loaderStation`. */
export type NodeType = 'node' | 'switch' | 'station' | 'loaderStation' | 'specialPlace';
export type PartType = 'engine' | 'cart' | 'coalWagon';
export type Outcome = 'playing' | 'won' | 'lost';

/** Red, green, blue and alpha from 0 to 255. */
export type Paint = readonly [red: number, green: number, blue: number, alpha: number];

export interface NodeLayout {
  readonly name: string;
  readonly type: NodeType;
  readonly pos: Position;
  /** A station's colour as the level names it, which is free text, and as it is drawn. Otherwise null. */
  readonly color: string | null;
  readonly paint: Paint | null;
}

/** What never changes. */
export interface RailwayLayout {
  /** The element's position in the world file's array. */
  readonly index: number;
  readonly nodes: readonly NodeLayout[];
  /** Straight track between two nodes, given by their positions in `nodes`. Each is listed once. */
  readonly segments: readonly (readonly [number, number])[];
  readonly cart: { readonly length: number; readonly width: number; readonly height: number };
}

export interface PartState {
  readonly type: PartType;
  /** A cart's colour as the level names it. Null for an engine or a coal wagon. */
  readonly color: string | null;
  /** As it is drawn, and as cameras see it. */
  readonly paint: Paint;
  /** Of its centre. */
  readonly pos: Position;
  readonly angle: number;
  readonly passengers: boolean;
  readonly underground: boolean;
}

export interface TrainState {
  readonly exploded: boolean;
  /** The engine first. Empty until the train starts. */
  readonly parts: readonly PartState[];
}

/** How a game ended. */
export interface RailwayVerdict {
  readonly outcome: Exclude<Outcome, 'playing'>;
  /** One sentence or more. */
  readonly reason: string;
  /** For how long the game had been played. */
  readonly seconds: number;
}

/** Nodes are given by name. A locked one has a train on it, and cannot be activated. */
export interface RailwayState {
  readonly index: number;
  readonly outcome: Outcome;
  /** The latest since the last reset. Once the level has started again by itself, it is the game before's. */
  readonly verdict?: RailwayVerdict;
  /** Its trains stand still, because something that cannot be shoved is in the way. */
  readonly waiting: boolean;
  /** `active` is the neighbour to which it leads from its root. */
  readonly switches: readonly { readonly name: string; readonly active: string; readonly locked: boolean }[];
  readonly mouths: readonly { readonly name: string; readonly built: boolean; readonly locked: boolean }[];
  /** Its two mouths, while both are built. */
  readonly tunnel: readonly [string, string] | null;
  /** The loader stations whose passengers have yet to board. */
  readonly waitingPassengers: readonly string[];
  readonly trains: readonly TrainState[];
}
