import type { Lease } from '../../bridge/control.js';
import type { BridgeRobot } from '../../bridge/robot.js';
import type { Session } from '../session.js';

export interface Round<Result> {
  /** Seconds for which the robots stand after the last bout. */
  readonly rest: number;
  /** The leases of a controller that keeps its robots while they drive home. */
  readonly lent?: ReadonlyMap<BridgeRobot, Lease>;
  /** Comes just before they set off. */
  prepare?(): void;
  /** Gets a sentence for each robot that is not home. */
  play(hindrances: readonly string[]): Result;
}

/** One round of a series. It yields whenever time must pass, so it suits both a tick and a loop that awaits. */
export function* homeThenPlay<Result>(
  { bridge, referee, homing, programs }: Session,
  round: Round<Result>,
): Generator<void, Result> {
  for (let playedAt = bridge.time; bridge.time - playedAt < round.rest || referee.isUnderWay; yield)
    if (referee.isUnderWay) playedAt = bridge.time;
  round.prepare?.();
  if (!bridge.robots.some(({ physical }) => physical)) return round.play([]);
  // A restart tries a virtual robot's failed program again, which would drive into the way.
  programs.stopAll();
  homing.start(undefined, round.lent);
  while (homing.isUnderWay) yield;
  return round.play(homing.state().flatMap(({ reason }) => reason ?? []));
}
