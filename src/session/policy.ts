import type { Client } from '../bridge/control.js';
import type { BridgeRobot } from '../bridge/robot.js';
import type { ArenaControls } from '../bridge/source.js';
import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';

/** A tool is a RobWorld, Aseba or Suite client. A guest has reached the web API without a valid token. */
export type Role = 'teacher' | 'tool' | 'guest';

/** Who is asking. A server finds that out, and leaves the rest to `authorize`. */
export interface Principal extends Client {
  readonly role: Role;
  readonly address: string;
  /** Why the web page that asks is not trusted, if it is not. */
  readonly originFault?: string | undefined;
  /** It runs on this machine, and is no web page. */
  readonly isLocalProgram?: boolean;
  /** Why a guest is no more than that. */
  readonly tokenFault?: Refusal;
}

/** What an action is aimed at: one robot, or without a name all of them. A replay has no arena. */
export interface Target {
  readonly arena: ArenaControls | undefined;
  readonly robot?: string | undefined;
}

type Condition = (principal: Principal, target: Target) => Refusal | undefined;

function ofEachRobot(check: (principal: Principal, robot: BridgeRobot) => Refusal | undefined): Condition {
  return (principal, { arena, robot }) =>
    (robot === undefined ? arena?.robots : arena && [arena.robot(robot)])
      ?.map((each) => check(principal, each))
      .find(Boolean);
}

const trustedPage = ofEachRobot(({ originFault }, { name, physical }) =>
  physical && originFault
    ? new Refusal(`${quote(name)} is a physical robot. ${originFault}`, 'forbidden')
    : undefined,
);

const allowedAddress = ofEachRobot(({ virtualOnly, address }, { name, physical }) => {
  if (!physical || !virtualOnly) return undefined;
  const found = `${quote(name)} is a physical robot, and ${address} may not move it.`;
  return new Refusal(`${found} Start robobridge with --allow ${address}.`, 'forbidden');
});

/** A lock does not count, since pupils press the viewer's buttons while their editor has the robot locked. */
const ofItsGroup = ofEachRobot((principal, { reservation }) => reservation.objectionOfGroupTo(principal));

const nothingReserved = ofEachRobot((principal, { reservation }) => {
  const objection = reservation.objectionTo(principal);
  return objection && new Refusal(`A reset moves every robot, but ${objection.message}`, 'busy');
});

const noMatch: Condition = (_, { arena }) =>
  ['countdown', 'running'].includes(arena?.state().match?.phase ?? '')
    ? new Refusal('This would end the match. Wait for its end, or use "robobridge match abort".', 'conflict')
    : undefined;

const localProgram: Condition = ({ isLocalProgram }) =>
  isLocalProgram ? undefined : new Refusal('Only a program on this machine may do that.', 'forbidden');

/**
 * For each action, the roles that may take it, and on what conditions. That a robot has one controller at a time,
 * and goes only to its group, is the bridge's rule and holds for everyone.
 */
const RIGHTS = {
  watch: { teacher: [], tool: [trustedPage], guest: [] },
  emergencyStop: { teacher: [], guest: [] },
  compile: { teacher: [] },
  reserve: { teacher: [] },
  /** By hand or by a program. */
  drive: { teacher: [allowedAddress], tool: [allowedAddress, trustedPage] },
  /** Its buttons, its microphone and its remote control. */
  press: { teacher: [allowedAddress, ofItsGroup] },
  /** Also to release it, or to blink it. */
  stop: { teacher: [], tool: [localProgram] },
  place: { teacher: [] },
  sendHome: { teacher: [allowedAddress] },
  callMatch: { teacher: [allowedAddress] },
  /** In real time the arena may be a classroom's, where one script must not undo what the others are doing. */
  reset: { teacher: [], tool: [noMatch, nothingReserved, allowedAddress] },
  resetInLockstep: { teacher: [], tool: [allowedAddress] },
  /** All else, such as to lift the emergency stop, edit the world or look through the camera. */
  manage: { teacher: [] },
} satisfies Record<string, Rights>;

type Rights = Partial<Record<Role, readonly Condition[]>>;
export type Action = keyof typeof RIGHTS;

/** Why this principal may not do this, if it may not. */
export function objectionTo(principal: Principal, action: Action, target: Target): Refusal | undefined {
  const conditions = (RIGHTS[action] as Rights)[principal.role];
  if (!conditions) return principal.tokenFault ?? new Refusal('Only the teacher may do that.', 'forbidden');
  return conditions.map((condition) => condition(principal, target)).find(Boolean);
}

export function authorize(principal: Principal, action: Action, target: Target): void {
  const objection = objectionTo(principal, action, target);
  if (objection) throw objection;
}
