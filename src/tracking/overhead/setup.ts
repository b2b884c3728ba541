import { InputError } from '../../support/errors.js';
import { quote } from '../../support/text.js';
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

/** Refuses what cannot work. A camera that is merely not there yet is waited for. */
export function openCamera(session: Session, settings: CameraSettings, open?: OpenPipeline): OverheadCamera {
  const source = parseCameraSource(settings.source);
  if (session.lockstep) {
    throw new InputError(
      '--camera cannot be used with --lockstep: a camera does not wait between steps. Leave one out.',
    );
  }
  const specs = session.devices.fleet.devices.map(({ spec }) => spec);
  if (source.kind === 'emulated') {
    const real = specs.find(({ address }) => address.kind !== 'emulated');
    if (real) {
      throw new InputError(
        `The emulated camera cannot see the device ${quote(real.label)}. Use --device emulated, or a real camera.`,
      );
    }
  } else if (settings.height === undefined) {
    throw new InputError('--camera-height is missing. Give the centimetres from the table up to the lens.');
  } else {
    requireFfmpeg();
  }
  if (specs.length === 0 && session.bridge.world.bodies.every(({ marker }) => marker === undefined)) {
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
