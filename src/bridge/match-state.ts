// What the state says of a match, and of real robots on their way to their start marks.

export const MATCH_RULES = ['sumo', 'reach', 'collect', 'laps'] as const;

/** While it is `idle`, the world behaves as one without a match. */
export const MATCH_PHASES = ['idle', 'ready', 'countdown', 'running', 'finished'] as const;
export type MatchPhase = (typeof MATCH_PHASES)[number];

export interface MatchState {
  readonly phase: MatchPhase;
  /** For every robot, by its name. More is better. */
  readonly scores: Readonly<Record<string, number>>;
  /** Null until it has finished, and after a draw or an interruption. */
  readonly winner: string | null;
  /** A sentence that says why it ended, or why it was called off. */
  readonly reason: string | null;
  readonly rule: (typeof MATCH_RULES)[number];
  /** Null until it has ended. An interrupted match does not count in the series, and one that is taken back becomes so. */
  readonly outcome: 'won' | 'draw' | 'interrupted' | null;
  /** Seconds until the robots are freed, and 0 outside the countdown. */
  readonly countdown: number;
  /** Seconds of play so far, and until time is up. */
  readonly time: number;
  readonly timeLeft: number;
  /** The results under this rule, since the daemon started or they were cleared. */
  readonly series: {
    readonly played: number;
    readonly draws: number;
    readonly wins: Readonly<Record<string, number>>;
  };
}

export const HOMING_PHASES = ['waiting', 'driving', 'home', 'failed'] as const;

export interface HomingState {
  readonly robot: string;
  /** Robots drive one at a time, and the others are `waiting`. */
  readonly phase: (typeof HOMING_PHASES)[number];
  /** Centimetres from its start mark, in a straight line. */
  readonly distance: number;
  /** A sentence that says why it failed, and what to do. */
  readonly reason: string | null;
}
