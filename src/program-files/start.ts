import { compileFile, isScript, LONGEST_PROGRAM_FILE } from '../aseba/compiler/program-file.js';
import type { CompiledProgram } from '../aseba/compiler/compile.js';
import type { BridgeRobot } from '../bridge/robot.js';
import { Failure } from '../support/errors.js';
import { readText } from '../support/files.js';
import { quote } from '../support/text.js';
import { assignPrograms, canRun, checkAssignment, type StartProgram } from './assignment.js';
import type { AsebaTarget } from '../programs/aseba/target.js';
import type { Session } from '../session/session.js';

/** A new world may bring a thousand programs, and to load them in one tick would hold up the control loop. */
const MOST_IN_A_TICK = 5;

interface Assignment {
  readonly path: string;
  /** Read when it is first needed. */
  text?: string;
  /** A robot that gets or loses its device has another VM, which is empty. */
  isPhysical: boolean;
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
    assignments.set(target, { path, isPhysical: target.robot.physical !== undefined, progress: 'due' });
  }

  function give(target: AsebaTarget, assignment: Assignment): boolean {
    const { robot } = target;
    if (bridge.stopped) assignment.progress = 'late';
    if (bridge.stopped || !target.isOnline || (robot.physical && bridge.stalls.requestsAreStale))
      return false;
    if (awaitsDevice(session, robot)) return false;
    const waits = assignment.progress === 'late' || robot.physical;
    assignment.progress = 'given';
    orLog(() => {
      target.load(compileFor(target, assignment));
      if (!waits) return target.run();
      log.info(
        `${robot.name} has the program ${assignment.path}. Start it with: robobridge go ${quote(robot.name)}`,
      );
    });
    return true;
  }

  function giveDue(most: number): void {
    let count = 0;
    for (const [target, assignment] of assignments) {
      const isPhysical = target.robot.physical !== undefined;
      if (isPhysical !== assignment.isPhysical) Object.assign(assignment, { isPhysical, progress: 'late' });
      if (assignment.progress !== 'given' && give(target, assignment) && ++count === most) return;
    }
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
  for (const [target, assignment] of assignments) compileFor(target, assignment);
  giveDue(Infinity);
  bridge.on('tick', () => giveDue(session.lockstep ? Infinity : MOST_IN_A_TICK));
  programs.on('changed', () => {
    const remaining = new Set(programs.all);
    for (const target of assignments.keys()) if (!remaining.has(target)) assignments.delete(target);
    const paths = assignPrograms(bridge.world, given);
    for (const target of programs.all) assign(target, paths.get(target.robot.name));
  });
}

function compileFor({ description, robot, nodeId }: AsebaTarget, assignment: Assignment): CompiledProgram {
  const { path } = assignment;
  const text = (assignment.text ??= readText(path, LONGEST_PROGRAM_FILE));
  return compileFile(text, description, { file: path, robot: { name: robot.name, nodeId } });
}

/**
 * A device that names no robot gets the first free one once it has answered. That robot must not have driven
 * off its start mark by then.
 */
function awaitsDevice({ bridge, devices, programs }: Session, robot: BridgeRobot): boolean {
  if (devices.fleet.devices.length === 0) return false;
  const bound = new Set(bridge.robots.map(({ physical }) => physical?.device));
  const unbound = devices.fleet.devices.filter((device) => !bound.has(device));
  const coming = unbound.filter(({ type }) => type === undefined || type === robot.model.type);
  const free = programs.all.map((target) => target.robot).filter(({ physical }) => !physical);
  return free.slice(0, coming.length).includes(robot);
}
