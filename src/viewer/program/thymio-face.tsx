import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { toDegrees } from '../../geometry/pose.js';
import { Refused, request, showFailure } from '../api/requests.js';
import { BUTTONS_X, ORANGE, THYMIO_LEDS } from '../draw/thymio-leds.js';
import { showMessage } from '../messages.js';
import { group } from '../preferences.js';
import type { RobotPiece } from '../scene/pieces.js';
import { t } from '../texts/program.js';

/** Each with RobWorld's index of the LED beside it. */
const BUTTONS = { forward: 3, left: 5, center: undefined, right: 6, backward: 4 };
/** The ring round the buttons is drawn this much wider than it is, to make room for a finger. */
const SPREAD = 1.75;
/** Of the buttons as they are drawn, in centimetres ahead of the axle. */
const MIDDLE = 2.2;
const RETRY_MILLISECONDS = 500;

interface Press {
  readonly button: string;
  readonly pressed?: boolean;
}

async function sendPress(path: string, press: Press): Promise<void> {
  const body = { ...press, group: group.value };
  const { program } = await request<{ program: string }>('POST', `${path}/buttons`, body);
  if (press.pressed !== false && program !== 'running') showMessage(t('unnoticed'));
}

/** A Thymio from above, facing up the page, with its lights and its five buttons. */
export function ThymioFace({ robot }: { robot: RobotPiece }): VNode {
  const { state, model, path } = robot;
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const held = useRef<string | undefined>(undefined);
  /** In order, so that no release overtakes its press. */
  const send = (press: Press): void => {
    queue.current = queue.current
      .then(() => sendPress(path, press))
      .catch((error: unknown) => {
        showFailure(error);
        // A program may drive for as long as the button is held, so a release must get through.
        if (press.pressed === false && !(error instanceof Refused))
          setTimeout(() => held.current !== press.button && send(press), RETRY_MILLISECONDS);
      });
  };
  const letGo = (): void => {
    if (held.current) send({ button: held.current, pressed: false });
    held.current = undefined;
  };
  useEffect(() => letGo, [path]);

  const outline = model.outline.map(({ x, y }) => `${-y},${-x}`).join(' ');
  const top = state.topColor ?? [0, 0, 0];
  const brightest = Math.max(...top, 0.001);
  return (
    <div id="face" role="group" aria-label={t('face')}>
      <svg viewBox="-6 -8.5 12 12" aria-hidden="true">
        <polygon
          points={outline}
          fill="#e9eef5"
          stroke="#e9eef5"
          stroke-width="0.8"
          stroke-linejoin="round"
        />
        <polygon
          points={outline}
          fill={`rgb(${top.map((share) => (255 * share) / brightest).join(' ')})`}
          opacity={0.55 * brightest}
        />
        {THYMIO_LEDS.map(([index, x, y, color]) => {
          const intensity = state.leds[index] ?? 0;
          const light = {
            fill: intensity ? color : '#1c2533',
            opacity: intensity ? 0.35 + 0.65 * intensity : 0.1,
          };
          if (color === ORANGE) {
            const turn = `rotate(${-toDegrees(Math.atan2(y, x - BUTTONS_X))} 0 ${-MIDDLE})`;
            const reach = MIDDLE + SPREAD * Math.hypot(x - BUTTONS_X, y);
            return (
              <rect
                x="-0.9"
                y={-reach - 0.25}
                width="1.8"
                height="0.5"
                rx="0.25"
                transform={turn}
                {...light}
              />
            );
          }
          return (
            intensity > 0 &&
            !Object.values(BUTTONS).includes(index) && <circle cx={-y} cy={-x} r="0.42" {...light} />
          );
        })}
      </svg>
      {Object.entries(BUTTONS).map(([button, led]) => (
        <button
          data-button={button}
          class={led && state.leds[led] ? 'lit' : ''}
          aria-label={t('button', { name: button })}
          onPointerDown={({ currentTarget, pointerId }) => {
            letGo();
            currentTarget.setPointerCapture(pointerId);
            send({ button: (held.current = button), pressed: true });
          }}
          onLostPointerCapture={letGo}
          onContextMenu={(event) => event.preventDefault()}
          // A click without a pointer is the Enter key.
          onClick={({ detail }) => detail === 0 && send({ button })}
        />
      ))}
    </div>
  );
}
