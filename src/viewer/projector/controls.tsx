import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Point } from '../../geometry/pose.js';
import { ARROWS } from '../keys.js';
import { onDemand } from '../panels/on-demand.js';
import type { Projector } from './projector.js';

const CORNERS = ['Top left', 'Top right', 'Bottom right', 'Bottom left'];

const CameraFit = onDemand(async () => (await import('./camera-fit.js')).CameraFit);

export function ProjectorControls({ projector }: { projector: Projector }): VNode {
  if (projector.isAskingCamera) return <CameraFit projector={projector} />;
  // Neither a tap nor Enter may press a button that cannot be seen.
  const guard = (event: Event): unknown => projector.controls === 'shown' || event.stopPropagation();
  return (
    <div id="fitting">
      {projector.corners.map((corner, index) => (
        <Corner key={index} projector={projector} index={index} corner={corner} />
      ))}
      <div class="tools" onClickCapture={guard}>
        <span>Drag each corner to the table’s corner</span>
        {projector.canAskCamera && (
          <button onClick={() => (projector.isAskingCamera = true)}>Fit by camera</button>
        )}
        <button onClick={() => projector.turn()}>Turn</button>
        <button id="reset-corners" onClick={() => projector.resetCorners()}>
          Reset corners
        </button>
        <button onClick={() => void projector.fillScreen()}>Full screen</button>
        <button onClick={() => projector.show(false)}>Leave</button>
      </div>
    </div>
  );
}

function Corner({ projector, index, corner }: { projector: Projector; index: number; corner: Point }): VNode {
  /** From the pointer to the corner, while it is held. */
  const offset = useRef<Point | undefined>(undefined);
  const [, redraw] = useState<Point>();
  const moveTo = (point: Point): void => {
    projector.moveCorner(index, point);
    redraw(point);
  };
  const { x, y } = projector.corners[index] ?? corner;
  return (
    <button
      class="corner"
      aria-label={`${CORNERS[index]} corner`}
      style={{ left: `${x}px`, top: `${y}px` }}
      onPointerDown={({ currentTarget, pointerId, clientX, clientY }) => {
        if (projector.controls !== 'shown') return;
        currentTarget.setPointerCapture(pointerId);
        offset.current = { x: x - clientX, y: y - clientY };
      }}
      onPointerMove={({ clientX, clientY }) => {
        if (offset.current) moveTo({ x: clientX + offset.current.x, y: clientY + offset.current.y });
      }}
      onLostPointerCapture={() => (offset.current = undefined)}
      onKeyDown={(event) => {
        const direction = ARROWS[event.key];
        if (!direction) return;
        event.preventDefault();
        const pixels = event.shiftKey ? 10 : 1;
        moveTo({ x: x + direction.x * pixels, y: y + direction.y * pixels });
      }}
    />
  );
}
