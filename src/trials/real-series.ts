import type { HaltReason } from '../bridge/reasons.js';
import type { BridgeRobot } from '../bridge/robot.js';
import { Failure } from '../support/errors.js';
import { isLocated } from '../session/homing/homing-run.js';
import { stopPrograms } from '../session/match/entrants.js';
import type { Session } from '../session/session.js';
import type { TrialPlayer } from './player.js';
import type { TrialResult } from './trial.js';

/** Seconds. */
const POLL_PERIOD = 0.05;
/** A robot rolls on for a moment after its stop, and a camera sees that later still. */
const SETTLING = 0.5;
/** A camera takes long to open and to be fitted. */
const FIRST_SIGHTING = 20;

/** What follows a missed heartbeat, which passes by itself. */
const PASSING: readonly (HaltReason | undefined)[] = ['robot halted', 'control loop stalled'];

/**
 * Plays one trial after another on a session with real robots, which drive home before each and after the last.
 * After a missed heartbeat it sets the emergency stop, and plays that trial again once someone has lifted it.
 * Whatever else stops them for safety ends the series, with a `Failure`: nothing sets a robot going by itself.
 */
export async function playOnRobots(
  session: Session,
  player: TrialPlayer,
  seeds: readonly number[],
  onResult: (result: TrialResult) => void,
  onPause: (cause: Failure) => void = () => undefined,
): Promise<void> {
  const { bridge, clock } = session;
  const deadline = clock.now() + FIRST_SIGHTING;
  const isSought = (robot: BridgeRobot): boolean => robot.physical?.camera !== undefined && !isLocated(robot);
  while (bridge.robots.some(isSought) && clock.now() < deadline) await session.wait(POLL_PERIOD);

  async function goHomeAnd(seed: number | undefined, play: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        await session.wait(SETTLING);
        // The seed decides where scattered things and marks lie, and driving home may have shifted some.
        bridge.restart(seed);
        await bringHome(session);
        return await play();
      } catch (error) {
        const passes = bridge.robots.some(
          ({ physical, haltReason }) => physical && PASSING.includes(haltReason),
        );
        if (!(error instanceof Failure) || !passes) throw error;
        onPause(error);
        bridge.stop();
        while (bridge.stopped) await session.wait(POLL_PERIOD);
      }
    }
  }

  for (const seed of seeds) {
    await goHomeAnd(seed, async () => {
      bridge.restart(seed);
      if (bridge.state().recording?.state === 'recording') bridge.mark(`seed ${seed}`);
      onResult(await player.play(session));
    });
  }
  await goHomeAnd(undefined, () => Promise.resolve());
}

async function bringHome(session: Session): Promise<void> {
  const { homing, programs } = session;
  // A restart tries a virtual robot's failed program again, which would drive into the way.
  stopPrograms(programs);
  homing.start();
  while (homing.isUnderWay) await session.wait(POLL_PERIOD);
  const reasons = homing.state().flatMap(({ reason }) => reason ?? []);
  if (reasons.length > 0) throw new Failure(reasons.join('\n'));
}
