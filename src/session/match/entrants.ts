import type { AsebaTarget } from '../../programs/aseba/target.js';
import type { AsebaTargets } from '../../programs/aseba/targets.js';

/**
 * Puts the Aseba programs of a match before their first instruction, and gives them. A robot that a client has
 * taken since its program ended plays for that client. A locked one is started in the name of who has locked it.
 */
export function rewindEntrants(programs: AsebaTargets, among = programs.all): AsebaTarget[] {
  const entrants = among.filter(
    ({ state, robot: { controller } }) => state !== 'none' && (!controller || controller.isProgram),
  );
  for (const target of entrants) target.reset(target.robot.reservation.lock?.client);
  return entrants;
}

/** Starts them from their beginning, all in this tick. One that was stopped during the countdown stays so. */
export function startEntrants(programs: AsebaTargets): void {
  const active = programs.all.filter(({ isActive }) => isActive);
  for (const target of rewindEntrants(programs, active)) target.run(target.robot.reservation.lock?.client);
}

/** They stay loaded, and a failed one keeps its reason. */
export function stopPrograms(programs: AsebaTargets): void {
  for (const target of programs.all) if (target.isActive) target.stop();
}
