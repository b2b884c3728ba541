import type { AsebaTarget } from '../programs/target.js';
import type { AsebaTargets } from '../programs/targets.js';
import type { Client } from '../../bridge/control.js';

interface Entrant {
  readonly target: AsebaTarget;
  /** Whoever has locked the robot, in whose name its program is started. */
  readonly client: Client | undefined;
}

/**
 * Puts the Aseba programs of a match before their first instruction, and gives them. A robot that a client has
 * taken since its program ended plays for that client.
 */
export function rewindEntrants(programs: AsebaTargets): Entrant[] {
  const entrants = programs.all
    .filter(({ state, robot: { controller } }) => state !== 'none' && (!controller || controller.isProgram))
    .map((target) => ({ target, client: target.robot.reservation.lock?.client }));
  for (const { target, client } of entrants) target.reset(client);
  return entrants;
}

/** They stay loaded, and a failed one keeps its reason. */
export function stopPrograms(programs: AsebaTargets): void {
  for (const target of programs.all)
    if (target.state === 'running' || target.state === 'paused') target.stop();
}
