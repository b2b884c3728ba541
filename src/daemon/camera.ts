import { cameraRoutes, NO_CAMERA_ROUTES } from '../servers/web/routes/camera.js';
import { InputError } from '../support/errors.js';
import type { DaemonContext, Service } from './service.js';

/** Seconds. A client that starts on the log's last line can then drive the robots that are on the table. */
const WAIT_FOR_SIGHTINGS = 3;

export async function watchTable({ config, session }: DaemonContext): Promise<Service> {
  const { camera: source, 'camera-height': height, 'camera-delay': delay, markers } = config;
  if (source === undefined) {
    const stray = (['camera-height', 'camera-delay', 'markers'] as const).find(
      (name) => config[name] !== undefined,
    );
    if (stray)
      throw new InputError(`--${stray} does nothing without a camera. Add --camera, or leave it out.`);
    return { routes: NO_CAMERA_ROUTES };
  }
  const { openCamera } = await import('../tracking/overhead/setup.js');
  const camera = openCamera(session, { source, height, delay, markers });
  return { routes: cameraRoutes(camera), ready: () => camera.untilRobotsAreSeen(WAIT_FOR_SIGHTINGS) };
}
