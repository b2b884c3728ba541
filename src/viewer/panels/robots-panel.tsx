import type { VNode } from 'preact';
import { me } from '../class/identity.js';
import { railwaysOf } from '../scene/railways.js';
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
      <h2>How to</h2>
      <dl>
        <dt>Inspect</dt>
        <dd>
          <ByInput keys="Click" touch="Tap" /> a robot, here or in the arena.
        </dd>
        {me.role === 'pupil' && (
          <>
            <dt>Take</dt>
            <dd>Select a free robot and press Take. Then it is yours alone.</dd>
          </>
        )}
        <dt class="live">Drive</dt>
        <dd class="live">
          Select a free robot and hold the <ByInput keys="arrow keys" touch="pad" />.
        </dd>
        <dt class="live teacher">Place</dt>
        <dd class="live teacher">
          Drag a robot or a loose body, and turn it by its knob.{' '}
          <ByInput keys="Esc cancels, and Ctrl+Z undoes." />
        </dd>
        <dt>Look</dt>
        <dd>
          Drag the floor. <ByInput keys="Scroll or pinch" touch="Pinch" /> to zoom.
        </dd>
      </dl>
    </section>
  );
}
