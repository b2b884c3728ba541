import type { FunctionComponent, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Preference } from '../preferences.js';
import type { Scene } from '../scene/scene.js';
import type { Viewer } from '../viewer.js';
import { RobotsPanel } from './robots-panel.js';

export interface PanelProps {
  readonly viewer: Viewer;
}

interface Tab {
  readonly name: string;
  readonly Panel: FunctionComponent<PanelProps>;
  readonly applies: (scene: Scene) => boolean;
}

const FIRST: Tab = { name: 'Robots', Panel: RobotsPanel, applies: () => true };
const TABS: readonly Tab[] = [FIRST];

const lastTab = new Preference('panel', sessionStorage);

export function SidePanels({ viewer }: PanelProps): VNode {
  const [wanted, setWanted] = useState(lastTab.value);
  const tabs = TABS.filter(({ applies }) => applies(viewer.scene));
  const open = tabs.find(({ name }) => name === wanted) ?? FIRST;
  return (
    <aside data-panel={open.name}>
      {tabs.length > 1 && (
        <nav aria-label="Panels">
          {tabs.map(({ name }) => (
            <button
              key={name}
              aria-current={name === open.name}
              onClick={() => setWanted((lastTab.value = name))}
            >
              {name}
            </button>
          ))}
        </nav>
      )}
      <div id="panel" key={open.name}>
        <open.Panel viewer={viewer} />
      </div>
    </aside>
  );
}
