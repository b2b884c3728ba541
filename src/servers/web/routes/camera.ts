import type { OverheadCamera } from '../../../tracking/overhead/camera.js';
import { Refusal } from '../../../support/errors.js';
import { json } from '../replies.js';
import type { Route } from '../router.js';
import { get, needs } from './route.js';

export const NO_CAMERA_ROUTES = [
  get(/^\/api\/camera\/[^/]+$/, () => {
    throw new Refusal('This arena has no overhead camera. Start it with --camera.', 'not-found');
  }),
];

export function cameraRoutes(camera: OverheadCamera): Route[] {
  const picture = get(/^\/api\/camera\/picture\.jpg$/, async () => ({
    type: 'image/jpeg',
    body: Buffer.from(await camera.picture()),
  }));
  const projected = get(/^\/api\/camera\/projected$/, async () =>
    json({ markers: await camera.projected() }),
  );
  return [
    // The picture may show people, and a search costs time.
    needs('manage', picture),
    needs('manage', projected),
    get(/^\/api\/camera\/pattern$/, () => json({ markers: camera.pattern() })),
  ];
}
