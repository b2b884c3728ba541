import { basename } from 'node:path';
import type { StorageOptions } from './destination.js';
import type { Recording } from './recorder.js';
import type { Layout } from './sampler.js';
import { version } from '../support/version.js';
import type { Session } from '../session/session.js';

export interface RecordOptions extends StorageOptions {
  readonly layout?: Layout;
}

/** Records a session into a file or a folder until it closes. */
export async function record(
  session: Session,
  target: string,
  options: RecordOptions = {},
): Promise<Recording> {
  const { startRecording } = await import('./recorder.js');
  const { bridge, log, lockstep } = session;
  const profiles = (): Record<string, object> =>
    Object.fromEntries(
      bridge.robots.flatMap(({ name, physical }) => {
        const profile = physical?.device.lastDriver?.profile;
        // A user's own profile is named by its path.
        return profile ? [[name, { ...profile, name: basename(profile.name) }]] : [];
      }),
    );
  const run = { seed: () => bridge.seed, noise: bridge.options.noise, version };
  const recording = await startRecording(target, bridge, { ...options, ...run, log, profiles, lockstep });
  bridge.stateParts.add(() => ({ recording: recording.status }));
  session.drain = () => recording.drain();
  session.onClose(() => recording.close());
  return recording;
}
