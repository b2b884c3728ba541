import type { VNode } from 'preact';
import { command } from '../api/requests.js';
import { isMine, mayUse, me } from '../class/identity.js';
import { group, isOurGroup } from '../preferences.js';
import type { RobotPiece } from '../scene/pieces.js';
import { t } from '../texts/viewer.js';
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
          {t('group')}
          <input
            name="group"
            type="text"
            defaultValue={group.value}
            placeholder={t('openToAll')}
            maxLength={60}
            pattern=".*\S.*"
            required
          />
        </label>
        <button title={t('reserveHint')}>{t('reserve')}</button>
      </form>
    );
  }
  const isOurs = isOurGroup(owner);
  return (
    <div id="group" class="heading">
      <p>
        {t(isOurs ? 'reservedForUs' : 'reserved')} <b>{owner}</b>
      </p>
      {!isOurs && (
        <button title={t('thatIsUsHint')} onClick={() => (group.value = owner)}>
          {t('thatIsUs')}
        </button>
      )}
      <button onClick={() => void command('PUT', `${path}/group`, { group: null })}>{t('openToAll')}</button>
    </div>
  );
}

/** The same in a class, where a pupil reserves under her own name. */
export function Taking({ robot }: { robot: RobotPiece }): VNode {
  const { group: owner, free } = robot.state;
  const reserve = (name: string | null) => () => void command('PUT', `${robot.path}/group`, { group: name });
  const standing = owner === undefined ? t(free ? 'free' : 'inUse') : t('belongsTo', { owner });
  return (
    <div id="group" class="heading">
      <p>{isMine(robot) ? t('yours') : standing}</p>
      {isMine(robot) && <button onClick={reserve(null)}>{t('giveBack')}</button>}
      {owner === undefined && mayUse(robot) && (
        <button class="primary" onClick={reserve(me.name)}>
          {t('take')}
        </button>
      )}
    </div>
  );
}
