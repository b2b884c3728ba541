import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import type { Client, Lock } from './control.js';

export interface Group {
  readonly name: string;
  /** The computer on which the name was put on the robot. Its tools get in too, since most cannot name a group. */
  readonly address?: string | undefined;
}

/** Who may take a robot at all: the group whose name is on it, and the client that has locked it. */
export class Reservation {
  group: Group | undefined;
  lock: Lock | undefined;

  constructor(public robotName: string) {}

  /** Why this client may not have the robot, if it may not. */
  objectionTo(client: Client | undefined): Refusal | undefined {
    const { group, lock } = this;
    if (lock && lock.client !== client) {
      const cure = 'Wait until it lets go, or free the robot with "robobridge release".';
      return new Refusal(
        `${quote(this.robotName)} is busy: ${lock.client.label} has locked it. ${cure}`,
        'busy',
      );
    }
    if (group && client && !belongsTo(client, group)) {
      const cure = 'Take another robot, or clear the group’s name in the viewer.';
      return new Refusal(
        `${quote(this.robotName)} is reserved for the group ${quote(group.name)}. ${cure}`,
        'busy',
      );
    }
    return undefined;
  }
}

/** A client that names a group is taken at its word, so that two groups can share one computer. */
function belongsTo({ group, address }: Client, owner: Group): boolean {
  if (group === undefined) return address !== undefined && address === owner.address;
  return group.trim().toLowerCase() === owner.name.trim().toLowerCase();
}
