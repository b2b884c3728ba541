import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { LinkState } from '../../bridge/state.js';
import type { Tone } from '../messages.js';
import { isPhysical, type Piece, RobotPiece } from '../scene/pieces.js';
import { search } from '../scene/search.js';
import { t } from '../texts/viewer.js';
import { translated } from '../texts/sentences.js';
import { Chip, submitting } from './parts.js';
import type { PanelProps } from './side-panels.js';
import { joined } from './words.js';

/** A longer list would cost more to keep fresh than the arena costs to draw. */
const MOST_ROWS = 50;
const SEARCHABLE = 8;
export const LINK_TONES: Record<LinkState, Tone> = { online: 'good', connecting: 'warn', offline: 'bad' };

const groupOf = (piece: Piece): string => (piece instanceof RobotPiece && piece.state.group) || '';

/** The list of robots, the physical ones first, and then of the bodies that can be moved. */
export function Roster({ viewer: { scene, stage } }: PanelProps): VNode {
  const [typed, setTyped] = useState('');
  const { pieces, robots } = scene;
  const physical = pieces.filter(isPhysical);
  const wanted = pieces.length > SEARCHABLE ? typed : '';
  const matches = useMemo(
    () => search([...new Set([...physical, ...pieces])], wanted, (piece) => [piece.name, groupOf(piece)]),
    [pieces, physical.length, wanted, wanted && pieces.map(groupOf).join()],
  );
  const more = matches.length - MOST_ROWS;
  const choose = (piece: Piece | undefined): void => {
    scene.selected = piece;
    if (piece) stage.viewport.reveal(piece.pose);
  };
  const chooseFirst = (): void => {
    choose(matches[0]);
    // So that the arrow keys drive it, and the space bar stops it.
    if (matches[0]) stage.canvas.focus();
  };
  return (
    <section id="roster">
      <h2>
        {t('tab', { name: 'Robots' })}
        <small>{t('counts', { physical: physical.length, virtual: robots.length - physical.length })}</small>
      </h2>
      {pieces.length > SEARCHABLE && (
        <form role="search" onSubmit={submitting(chooseFirst)}>
          <input
            id="search"
            type="search"
            placeholder={t('find')}
            aria-label={t('find')}
            autocomplete="off"
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          />
        </form>
      )}
      <ul id="pieces">
        {matches.slice(0, MOST_ROWS).map((piece) => (
          <li key={piece.path}>
            <button
              class="row"
              title={piece.name}
              aria-pressed={scene.selected === piece}
              onClick={() => choose(scene.selected === piece ? undefined : piece)}
            >
              <Row piece={piece} />
            </button>
          </li>
        ))}
      </ul>
      <p id="more" class="hint">
        {more > 0 && t('moreRobots', { count: more })}
        {wanted && matches.length === 0 && t('noSuchName')}
      </p>
    </section>
  );
}

function Row({ piece }: { piece: Piece }): VNode {
  const robot = piece instanceof RobotPiece ? piece : undefined;
  const { device, controller, group } = robot?.state ?? {};
  const { roundTrip = null, batteryVolts = null } = device ?? {};
  const delay = roundTrip !== null && `${(roundTrip * 1000).toFixed(roundTrip < 0.01 ? 1 : 0)} ms`;
  return (
    <>
      <span class="title">
        <span class="name">{piece.name}</span>
        {group ? <Chip tone="accent">{group}</Chip> : <small>{robot?.model.title}</small>}
      </span>
      <Chip tone={device ? LINK_TONES[device.state] : 'plain'}>
        {device ? `${t('physical')} · ${t(`link.${device.state}`)}` : t(robot ? 'virtual' : 'looseBody')}
      </Chip>
      {robot && (
        <span class="facts">
          <small>{controller ? translated(controller) : t('noController')}</small>
          <small>{joined(' · ', delay, batteryVolts !== null && `${batteryVolts.toFixed(1)} V`)}</small>
        </span>
      )}
    </>
  );
}
