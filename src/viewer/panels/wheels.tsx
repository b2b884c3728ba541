import type { TargetedPointerEvent, VNode } from 'preact';
import type { Pair } from '../../bridge/state.js';
import { clamp, round } from '../../support/numbers.js';
import { type Driving, SPEED_SHARES } from '../driving.js';
import { ARROWS } from '../keys.js';
import type { Tone } from '../messages.js';
import type { RobotPiece } from '../scene/pieces.js';
import { t } from '../texts/viewer.js';
import { translated } from '../texts/sentences.js';
import { ByInput, Chip } from './parts.js';

/** Of the pad's radius: a thumb this close to the middle means "stand". */
const DEAD_ZONE = 0.22;
/** Each arrow reaches 60° to either side, so that two overlap on a diagonal. */
const ARROW_REACH = Math.cos(Math.PI / 3);

/** What the wheels are told and what they do, and the means to drive them. */
export function Wheels({ robot: { state, model }, driving }: { robot: RobotPiece; driving: Driving }): VNode {
  const row = (label: string, tone: Tone, speeds: Pair): VNode => (
    <tr data-tone={tone}>
      <th scope="row">{label}</th>
      {speeds.map((speed) => (
        <td class="speed" style={{ '--fill': clamp(speed / model.topSpeed, -1, 1).toFixed(2) }}>
          {round(speed, 1).toFixed(1)}
        </td>
      ))}
    </tr>
  );
  return (
    <div id="wheels">
      <table id="speeds">
        <tr>
          <th scope="col">{t('wheels')}</th>
          <th scope="col">{t('left')}</th>
          <th scope="col">{t('right')}</th>
        </tr>
        {row(t('commanded'), 'accent', state.command)}
        {state.device && row(t('sent'), 'warn', state.device.sent)}
        {row(t('measured'), 'good', state.speed)}
      </table>
      <Pad driving={driving} />
      <div id="driving-speed" class="choices live" role="group" aria-label={t('drivingSpeed')}>
        <small>{t('driveAt')}</small>
        {SPEED_SHARES.map((share) => (
          <button aria-pressed={share === driving.share} onClick={() => (driving.share = share)}>
            {Math.round(share * model.topSpeed)}
          </button>
        ))}
      </div>
      <p id="limit">
        {state.limit ? (
          <Chip tone="warn">{translated(state.limit)}</Chip>
        ) : (
          <small class="live">
            <ByInput keys={t('holdByKeys')} touch={t('holdByTouch')} />
          </small>
        )}
      </p>
    </div>
  );
}

function arrowsUnder({ currentTarget, clientX, clientY }: TargetedPointerEvent<HTMLElement>): string[] {
  const { left, top, width } = currentTarget.getBoundingClientRect();
  const [x, y] = [clientX - left - width / 2, clientY - top - width / 2];
  const reach = Math.hypot(x, y);
  if (reach < (DEAD_ZONE * width) / 2) return [];
  return Object.entries(ARROWS).flatMap(([key, way]) =>
    (way.x * x + way.y * y) / reach > ARROW_REACH ? key : [],
  );
}

/** One surface, so that a thumb steers by sliding. The keyboard has its own arrows. */
function Pad({ driving }: { driving: Driving }): VNode {
  return (
    <div
      id="pad"
      class="live"
      role="img"
      aria-label={t('pad')}
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        driving.start(arrowsUnder(event));
      }}
      onPointerMove={(event) => {
        const arrows = arrowsUnder(event);
        const isHeld = event.currentTarget.hasPointerCapture(event.pointerId);
        if (isHeld && arrows.join() !== driving.held.join()) driving.steer(arrows);
      }}
      onLostPointerCapture={() => driving.halt()}
      // A long touch would open a menu.
      onContextMenu={(event) => event.preventDefault()}
    >
      {Object.keys(ARROWS).map((key) => (
        <i data-key={key} class={driving.held.includes(key) ? 'down' : ''} />
      ))}
    </div>
  );
}
