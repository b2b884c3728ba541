import type { Recording } from '../recording/recorder.js';
import { version } from '../support/version.js';
import type { Session } from './session.js';

/** Records a session into a file or a folder until it closes. */
export async function record(session: Session, target: string): Promise<Recording> {
  const { startRecording } = await import('../recording/recorder.js');
  const { bridge, log, lockstep } = session;
  const profiles = (): Record<string, object> =>
    Object.fromEntries(
      bridge.robots.flatMap(({ name, physical }) => {
        const profile = physical?.device.lastDriver?.profile;
        return profile ? [[name, profile]] : [];
      }),
    );
  const { seed, noise } = bridge.options;
  const recording = await startRecording(target, bridge, { seed, noise, version, log, profiles, lockstep });
  bridge.stateParts.add((): object => ({ recording: recording.status }));
  session.onClose(() => recording.close());
  return recording;
}
