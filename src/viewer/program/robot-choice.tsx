import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { mayUse } from '../class/identity.js';
import { isOurGroup, Preference } from '../preferences.js';
import { isPhysical, type RobotPiece } from '../scene/pieces.js';
import type { Scene } from '../scene/scene.js';
import { t } from '../texts/program.js';
import { t as viewerText } from '../texts/viewer.js';

const MOST_CHOICES = 100;

const chosenName = new Preference('programmed', 'sessionStorage');

/** Never a real robot. A group that has robots is offered no other. */
function firstChoice(scene: Scene): RobotPiece | undefined {
  const all = scene.robots.filter(mayUse);
  const ours = all.filter(({ state }) => isOurGroup(state.group));
  const virtual = (ours.length > 0 ? ours : all).filter((robot) => !isPhysical(robot));
  return (
    virtual.find((robot) => robot === scene.selected) ??
    virtual.find(({ model }) => model.runsAseba) ??
    virtual[0]
  );
}

/** The robot that the panel programs. Only a choice changes it, and the tab keeps that through a reload. */
export function useChosenRobot(scene: Scene): [RobotPiece | undefined, (robot: RobotPiece) => void] {
  const [name, setName] = useState(() => chosenName.value ?? firstChoice(scene)?.name);
  const robot = scene.robots.find((each) => each.name === name);
  return [robot, (chosen) => setName((chosenName.value = chosen.name))];
}

interface RobotChoiceProps {
  readonly scene: Scene;
  readonly robot: RobotPiece | undefined;
  readonly onChoose: (robot: RobotPiece) => void;
}

/** In a crowd, it lists the first robots and the one that is selected in the arena. */
export function RobotChoice({ scene, robot, onChoose }: RobotChoiceProps): VNode {
  const listed = scene.robots
    .filter((each) => each === robot || mayUse(each))
    .filter((each, at) => at < MOST_CHOICES || each === robot || each === scene.selected);
  return (
    <select
      id="programmed"
      aria-label={t('robot')}
      value={robot?.name ?? ''}
      onChange={({ currentTarget }) => {
        const chosen = scene.robot(currentTarget.value);
        if (chosen) onChoose((scene.selected = chosen));
      }}
    >
      {!robot && <option value="">{t('chooseRobot')}</option>}
      {listed.map(({ name, state }) => (
        <option key={name} value={name}>
          {name} ({viewerText(state.device ? 'physical' : 'virtual')}
          {state.group && `, ${state.group}`})
        </option>
      ))}
    </select>
  );
}
