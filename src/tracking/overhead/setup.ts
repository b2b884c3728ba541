import { requireFfmpeg } from '../capture/ffmpeg.js';
import { parseCameraSource } from '../capture/source.js';
import { heightToSee } from '../emulated-camera.js';
import type { OpenPipeline } from '../messages.js';
import { loadPlan } from '../plan-file.js';
import { OverheadCamera } from './camera.js';
import type { Session } from '../../session/session.js';

/** As the options of the same names have them. */
export interface CameraSettings {
  readonly source: string;
  readonly height?: number;
  readonly delay?: number;
  readonly markers?: string;
}

/** A camera that is merely not there yet is waited for. */
export function openCamera(session: Session, settings: CameraSettings, open?: OpenPipeline): OverheadCamera {
  const source = parseCameraSource(settings.source);
  if (source.kind !== 'emulated') requireFfmpeg();
  if (
    session.devices.fleet.devices.length === 0 &&
    session.bridge.world.bodies.every(({ marker }) => marker === undefined)
  ) {
    session.log.warn(
      'The camera has nothing to track. Add a --device, or give a box or cylinder a "marker".',
    );
  }
  return new OverheadCamera(session, {
    source,
    height: settings.height ?? heightToSee(session.bridge.world),
    delay: settings.delay,
    planFor: (world) => loadPlan(world, settings.markers),
    open,
  });
}
