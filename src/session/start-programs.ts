import { compileFile, isScript, LONGEST_PROGRAM_FILE } from '../aseba/compiler/program-file.js';
import type { CompiledProgram } from '../aseba/compiler/compile.js';
import type { BridgeRobot } from '../bridge/robot.js';
import { runsAseba } from '../robots/registry.js';
import { Failure } from '../support/errors.js';
import { readText } from '../support/files.js';
import { quote } from '../support/text.js';
import { assignPrograms, canRun, checkAssignment, type StartProgram } from './programs/assignment.js';
import type { AsebaTarget } from './programs/target.js';
import type { Session } from './session.js';

interface Assignment {
  readonly path: string;
  readonly text: string;
  /** `late` if it could not start when it was meant to. Nothing then sets it going by itself. */
  progress: 'due' | 'late' | 'given';
}

/**
 * Gives Thymios the programs that the options or else the world name. A virtual robot runs its program at once.
 * A physical one gets it when it is online, and waits for a go. A faulty file is an `InputError`.
 */
export function giveStartPrograms(session: Session, given: readonly StartProgram[]): void {
  const { bridge, programs, log } = session;
  const assignments = new Map<AsebaTarget, Assignment>();

  function assign(target: AsebaTarget, path: string | undefined): void {
    if (path === assignments.get(target)?.path) return;
    assignments.delete(target);
    if (path === undefined || isScript(path)) return;
    const assignment: Assignment = { path, text: readText(path, LONGEST_PROGRAM_FILE), progress: 'due' };
    compileFor(target, assignment);
    assignments.set(target, assignment);
  }

  function give(target: AsebaTarget, assignment: Assignment): void {
    const { robot } = target;
    if (bridge.stopped) assignment.progress = 'late';
    if (bridge.stopped || !target.isOnline || (robot.physical && bridge.stalls.requestsAreStale)) return;
    if (awaitsDevice(session, robot)) return;
    const waits = assignment.progress === 'late' || robot.physical;
    assignment.progress = 'given';
    target.load(compileFor(target, assignment));
    if (!waits) return target.run();
    log.info(
      `${robot.name} has the program ${assignment.path}. Start it with: robobridge go ${quote(robot.name)}`,
    );
  }

  function giveAll(): void {
    for (const [target, assignment] of assignments)
      if (assignment.progress !== 'given') orLog(() => give(target, assignment));
  }

  function orLog(action: () => void): void {
    try {
      action();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      log.error(`A program could not be started: ${error.message}`);
    }
  }

  checkAssignment(bridge.world, given);
  const firstPaths = assignPrograms(bridge.world, given);
  for (const robot of bridge.world.robots) {
    const path = firstPaths.get(robot.name);
    if (path === undefined) continue;
    if (isScript(path)) log.warn(`${path} is left out: only "robobridge run" runs JavaScript.`);
    else if (canRun(robot, path)) assign(programs.of(robot.name), path);
    else log.warn(`The program of ${quote(robot.name)} is left out: only Thymios run Aseba programs.`);
  }
  giveAll();
  bridge.on('tick', giveAll);
  programs.on('changed', () => {
    for (const target of assignments.keys()) if (!programs.all.includes(target)) assignments.delete(target);
    const paths = assignPrograms(bridge.world, given);
    for (const target of programs.all) orLog(() => assign(target, paths.get(target.robot.name)));
  });
}

function compileFor(
  { description, robot, nodeId }: AsebaTarget,
  { path, text }: Assignment,
): CompiledProgram {
  return compileFile(text, description, { file: path, robot: { name: robot.name, nodeId } });
}

/**
 * A device that names no robot gets the first free one once it has answered. That robot must not have driven
 * off its start mark by then.
 */
function awaitsDevice({ bridge, devices, programs }: Session, robot: BridgeRobot): boolean {
  const bound = new Set(bridge.robots.map(({ physical }) => physical?.device));
  const unbound = devices.fleet.devices.filter((device) => !bound.has(device));
  const coming = unbound.filter(({ type }) => type === undefined || runsAseba(type));
  const free = programs.all.map((target) => target.robot).filter(({ physical }) => !physical);
  return free.slice(0, coming.length).includes(robot);
}
