import { cameraRoutes, NO_CAMERA_ROUTES } from '../../servers/web/routes/camera.js';
import { InputError } from '../../support/errors.js';
import type { DaemonContext, Service } from './service.js';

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
  const { openCamera } = await import('../../session/camera-setup.js');
  return { routes: cameraRoutes(openCamera(session, { source, height, delay, markers })) };
}
