import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { CameraState } from '../../bridge/camera-state.js';
import type { Pair } from '../../bridge/state.js';
import { Refused, send } from '../api/requests.js';
import { askForToken, token } from '../api/token.js';
import { COLORS, contextOf } from '../draw/brush.js';
import { usePolling } from '../panels/polling.js';

const POLL_MILLISECONDS = 250;
const FOUND = '#22e0b8';

/** The camera's newest frame, with the arena's edge and the markers that were found drawn in. */
export function Picture({ camera }: { camera: CameraState }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const newest = useRef(camera);
  newest.current = camera;
  const [refusal, setRefusal] = useState<Refused>();
  usePolling(
    async () => {
      // What was found as the picture is asked for belongs to it best.
      const found = newest.current;
      try {
        const image = await createImageBitmap(await (await send('GET', 'camera/picture.jpg')).blob());
        if (canvas.current) draw(canvas.current, image, found);
        image.close();
        setRefusal(undefined);
      } catch (error) {
        if (error instanceof Refused) setRefusal(error);
      }
    },
    POLL_MILLISECONDS,
    [token.value],
  );
  const needsToken = refusal?.status === 401;
  return (
    <div id="picture">
      <canvas
        ref={canvas}
        width="640"
        height="360"
        hidden={!!refusal}
        role="img"
        aria-label="The camera’s picture"
      />
      {refusal && (
        <p class="hint">
          {needsToken ? 'The picture may show people, so it needs the token.' : refusal.message}
        </p>
      )}
      {needsToken && <button onClick={() => askForToken()}>Give the token</button>}
    </div>
  );
}

function draw(
  canvas: HTMLCanvasElement,
  image: ImageBitmap,
  { size, fit, markers, problems }: CameraState,
): void {
  Object.assign(canvas, { width: image.width, height: image.height });
  const context = contextOf(canvas);
  context.drawImage(image, 0, 0);
  const [frameWidth = image.width] = size ?? [];
  const scale = image.width / frameWidth;
  const pixel = frameWidth / (canvas.clientWidth || image.width);
  context.scale(scale, scale);
  const outline = (corners: readonly Pair[], color: string): void => {
    context.beginPath();
    for (const [x, y] of corners) context.lineTo(x, y);
    context.closePath();
    Object.assign(context, { strokeStyle: color, lineWidth: 2 * pixel, lineJoin: 'round' }).stroke();
  };
  if (fit) outline(fit.outline, COLORS.accent);
  Object.assign(context, { font: `600 ${11 * pixel}px system-ui, sans-serif`, textAlign: 'center' });
  for (const { id, role, name, corners } of markers) {
    if (!corners) continue;
    const color = problems.some(({ marker }) => marker === id) ? COLORS.amber : FOUND;
    outline(corners, color);
    const middle = corners.reduce((sum, [x]) => sum + x, 0) / corners.length;
    const label = [
      role === 'table' ? String(id) : name,
      middle,
      Math.min(...corners.map(([, y]) => y)) - 5 * pixel,
    ] as const;
    Object.assign(context, { strokeStyle: COLORS.stage, lineWidth: 3 * pixel }).strokeText(...label);
    Object.assign(context, { fillStyle: color }).fillText(...label);
  }
}
