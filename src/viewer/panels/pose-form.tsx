import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { toDegrees, toRadians } from '../../geometry/pose.js';
import { round } from '../../support/numbers.js';
import { mayPlace } from '../class/identity.js';
import { type Piece, RobotPiece } from '../scene/pieces.js';
import { t } from '../texts/viewer.js';
import { submitting } from './parts.js';
import type { PanelProps } from './side-panels.js';

const FIELDS = ['x', 'y', 'angle'] as const;
type Field = (typeof FIELDS)[number];

/** The fields follow the piece. What is typed stays only until it is sent, left, or overtaken by a jump. */
export function PoseForm({ viewer: { scene, stage }, piece }: PanelProps & { piece: Piece }): VNode {
  const [typed, setTyped] = useState<Partial<Record<Field, string>>>({});
  useLayoutEffect(() => setTyped({}), [piece.jumps]);
  const { x, y, angle } = stage.placing.ghostOf(piece) ?? piece.target;
  const shown = { x: round(x, 1), y: round(y, 1), angle: round(toDegrees(angle), 0) % 360, ...typed };
  const type = (field: Field, text: string): void => setTyped((before) => ({ ...before, [field]: text }));
  const isOpen = scene.isLive && mayPlace(piece);
  const isMoving = piece instanceof RobotPiece && piece.state.speed.some((speed) => speed !== 0);
  const place = async (): Promise<void> => {
    const turned = typed.angle === undefined ? angle : toRadians(Number(typed.angle));
    if (await stage.placing.place(piece, { x: Number(typed.x ?? x), y: Number(typed.y ?? y), angle: turned }))
      setTyped({});
  };
  return (
    <form
      id="pose"
      class="fields"
      onSubmit={submitting(place)}
      onKeyDown={({ key }) => key === 'Escape' && setTyped({})}
      onFocusOut={({ currentTarget, relatedTarget }) => {
        // Safari gives a button that is clicked no focus.
        if (!currentTarget.contains(relatedTarget as Node | null) && !currentTarget.matches(':hover'))
          setTyped({});
      }}
    >
      {FIELDS.map((field) => (
        <label>
          {field === 'angle' ? t('angle') : `${field}, cm`}
          <input
            id={`pose-${field}`}
            type="number"
            step="any"
            required
            readOnly={!isOpen}
            value={shown[field]}
            // A number that keeps changing cannot be selected and typed over.
            onFocus={({ currentTarget }) => isMoving && isOpen && type(field, currentTarget.value)}
            onInput={({ currentTarget }) => type(field, currentTarget.value)}
          />
        </label>
      ))}
      {isOpen && <button>{t('place')}</button>}
    </form>
  );
}
