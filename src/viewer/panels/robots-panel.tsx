import type { VNode } from 'preact';
import { me } from '../class/identity.js';
import { railwaysOf } from '../scene/railways.js';
import { t } from '../texts/viewer.js';
import { Inspector } from './inspector.js';
import { ByInput } from './parts.js';
import { RailwayPanel } from './railway-panel.js';
import { Roster } from './roster.js';
import type { PanelProps } from './side-panels.js';

export function RobotsPanel({ viewer }: PanelProps): VNode {
  const { selected, frame } = viewer.scene;
  const railways = railwaysOf(frame);
  return (
    <>
      <Roster viewer={viewer} />
      {selected && <Inspector key={selected.path} viewer={viewer} piece={selected} />}
      {railways.length > 0 && (
        <div id="railways">
          {railways.map((railway) => (
            <RailwayPanel key={railway.state.index} viewer={viewer} railway={railway} />
          ))}
        </div>
      )}
      {!selected && <Help />}
    </>
  );
}

function Help(): VNode {
  return (
    <section id="help" class={me.hasClass && me.role === 'guest' ? 'read-only' : ''}>
      <h2>{t('howTo')}</h2>
      <dl>
        <dt>{t('inspect')}</dt>
        <dd>
          <ByInput keys={t('inspectByKeys')} touch={t('inspectByTouch')} />
        </dd>
        {me.role === 'pupil' && (
          <>
            <dt>{t('take')}</dt>
            <dd>{t('takeHelp')}</dd>
          </>
        )}
        <dt class="live">{t('drive')}</dt>
        <dd class="live">
          <ByInput keys={t('driveByKeys')} touch={t('driveByTouch')} />
        </dd>
        <dt class="live teacher">{t('place')}</dt>
        <dd class="live teacher">
          {t('placeHelp')} <ByInput keys={t('placeKeys')} />
        </dd>
        <dt>{t('look')}</dt>
        <dd>
          <ByInput keys={t('lookByKeys')} touch={t('lookByTouch')} />
        </dd>
      </dl>
    </section>
  );
}
