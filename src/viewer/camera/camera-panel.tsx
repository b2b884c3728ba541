import { Fragment, type VNode } from 'preact';
import type { CameraState, MarkerState, TwinState } from '../../bridge/camera-state.js';
import { Callout, Chip } from '../panels/parts.js';
import { LINK_TONES } from '../panels/roster.js';
import type { PanelProps } from '../panels/side-panels.js';
import { describeSlip, joined } from '../panels/words.js';
import { Picture } from './picture.js';

/** What the overhead camera sees, how well it is fitted to the table, and what is wrong. */
export function CameraPanel({ viewer: { scene } }: PanelProps): VNode | null {
  const { camera } = scene.frame.state;
  if (!camera) return null;
  const { state, fit, problems, markers, twins = [] } = camera;
  return (
    <section id="overhead">
      <h2>
        Overhead camera <Chip tone={LINK_TONES[state]}>{state}</Chip>
      </h2>
      {scene.isLive && <Picture camera={camera} />}
      {problems.map(({ code, marker, message }) => (
        <Callout key={`${code} ${marker}`} tone={state === 'online' ? 'warn' : 'bad'}>
          {message}
        </Callout>
      ))}
      {problems.length === 0 && fit && <Callout tone="good">Nothing is wrong.</Callout>}
      <dl>
        {twins.map((twin) => (
          <Fragment key={twin.name}>
            <dt>{twin.name}</dt>
            <dd>{describeTwin(twin, scene.robot(twin.name)?.state.device?.learned?.slip)}</dd>
          </Fragment>
        ))}
        <dt>Fit</dt>
        <dd>{fit ? `${(10 * fit.error).toFixed(1)} mm off at the table’s markers` : 'None yet'}</dd>
        {fit && <dt>Place</dt>}
        {fit && (
          <dd>
            {fit.height.toFixed(0)} cm up, tilted by {fit.tilt.toFixed(0)}°, {fit.fieldOfView.toFixed(0)}°
            wide
          </dd>
        )}
        <dt>Picture</dt>
        <dd>{describePicture(camera)}</dd>
      </dl>
      <div id="markers" class="buttons">
        {markers.map((marker) => (
          <Chip key={marker.id} tone={marker.corners ? 'good' : 'warn'}>
            {describeMarker(marker)}
          </Chip>
        ))}
      </div>
    </section>
  );
}

function describeTwin({ corrected, distance, angle, seconds }: TwinState, slip: number | undefined): string {
  const amount = `${distance.toFixed(1)} cm and ${angle.toFixed(0)}° in the last ${seconds} s`;
  return joined(
    ' ',
    corrected
      ? `Its twin is being corrected, by ${amount}.`
      : 'Its twin is not being corrected, and follows the wheels alone.',
    slip !== undefined && describeSlip(slip),
  );
}

function describePicture({ source, size, frameRate, delay }: CameraState): string {
  const late = delay !== null && `${(1000 * delay).toFixed(0)} ms late`;
  return joined(', ', source, size?.join(' × '), `${frameRate.toFixed(0)} frames a second`, late);
}

function describeMarker({ id, name, corners }: MarkerState): string {
  return `${id} ${name}${corners ? '' : ': not seen'}`;
}
