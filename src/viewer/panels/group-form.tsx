import type { VNode } from 'preact';
import { command } from '../api/requests.js';
import { isMine, mayUse, me } from '../class/identity.js';
import { group, isOurGroup } from '../preferences.js';
import type { RobotPiece } from '../scene/pieces.js';
import { submitting, textOf } from './parts.js';

/** Puts a group's name on a robot. From then on this page acts for that group. */
export function GroupForm({ robot: { path, state } }: { robot: RobotPiece }): VNode {
  const owner = state.group;
  const reserve = async (fields: FormData): Promise<void> => {
    const name = textOf(fields, 'group');
    if (await command('PUT', `${path}/group`, { group: name })) group.value = name;
  };
  if (owner === undefined) {
    return (
      <form id="group" class="fields" onSubmit={submitting(reserve)}>
        <label>
          Group
          <input
            name="group"
            type="text"
            defaultValue={group.value}
            placeholder="Open to all"
            maxLength={60}
            pattern=".*\S.*"
            required
          />
        </label>
        <button title="Only this group may drive or program it">Reserve</button>
      </form>
    );
  }
  const isOurs = isOurGroup(owner);
  return (
    <div id="group" class="heading">
      <p>
        Reserved for {isOurs && 'your group, '}
        <b>{owner}</b>
      </p>
      {!isOurs && (
        <button title="Drive and program as one of that group" onClick={() => (group.value = owner)}>
          That is us
        </button>
      )}
      <button onClick={() => void command('PUT', `${path}/group`, { group: null })}>Open to all</button>
    </div>
  );
}

/** The same in a class, where a pupil reserves under her own name. */
export function Taking({ robot }: { robot: RobotPiece }): VNode {
  const { group: owner, free } = robot.state;
  const reserve = (name: string | null) => () => void command('PUT', `${robot.path}/group`, { group: name });
  const standing = owner === undefined ? (free ? 'It is free.' : 'It is in use.') : `It belongs to ${owner}.`;
  return (
    <div id="group" class="heading">
      <p>{isMine(robot) ? 'This is your robot.' : standing}</p>
      {isMine(robot) && <button onClick={reserve(null)}>Give back</button>}
      {owner === undefined && mayUse(robot) && (
        <button class="primary" onClick={reserve(me.name)}>
          Take
        </button>
      )}
    </div>
  );
}
