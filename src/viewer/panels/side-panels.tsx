import type { FunctionComponent, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { joining, mayManage, me } from '../class/identity.js';
import { JoinForm } from '../class/join-form.js';
import { MatchPanel } from '../match/match-panel.js';
import { showMessage } from '../messages.js';
import { Preference } from '../preferences.js';
import type { Scene } from '../scene/scene.js';
import { t } from '../texts/viewer.js';
import type { Viewer } from '../viewer.js';
import { EventsPanel } from './events-panel.js';
import { onDemand } from './on-demand.js';
import { RobotsPanel } from './robots-panel.js';

export interface PanelProps {
  readonly viewer: Viewer;
}

interface Tab {
  readonly name: string;
  readonly Panel: FunctionComponent<PanelProps>;
  readonly applies: (scene: Scene) => boolean;
  readonly wantsAttention?: (scene: Scene) => boolean;
}

const FIRST: Tab = { name: 'Robots', Panel: RobotsPanel, applies: () => true };
const PROGRAM: Tab = {
  name: 'Program',
  Panel: onDemand(async () => (await import('../program/program-panel.js')).ProgramPanel),
  applies: ({ isLive, robots }) => isLive && robots.length > 0 && (mayManage() || me.role === 'pupil'),
};
const TABS: readonly Tab[] = [
  FIRST,
  PROGRAM,
  {
    name: 'World',
    Panel: onDemand(async () => (await import('../editor/world-panel.js')).WorldPanel),
    applies: ({ isLive }) => isLive && mayManage(),
  },
  {
    name: 'Match',
    Panel: MatchPanel,
    applies: ({ frame }) => frame.state.match !== undefined && mayManage(),
  },
  {
    name: 'Camera',
    Panel: onDemand(async () => (await import('../camera/camera-panel.js')).CameraPanel),
    applies: ({ frame }) => frame.state.camera !== undefined && mayManage(),
    wantsAttention: ({ frame }) => Boolean(frame.state.camera?.problems.length),
  },
  {
    name: 'Class',
    Panel: onDemand(async () => (await import('../class/class-panel.js')).ClassPanel),
    applies: () => me.hasClass && mayManage(),
  },
  { name: 'Events', Panel: EventsPanel, applies: () => true },
];

const lastTab = new Preference('panel', 'sessionStorage');

/** Anywhere on the page, where the browser would otherwise open the file in the page's place. */
function useDroppedFiles(take: (file: File) => void): void {
  useEffect(() => {
    const ending = new AbortController();
    const options = { capture: true, signal: ending.signal };
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.stopPropagation();
      const [file] = event.dataTransfer.files;
      if (file && event.type === 'drop') take(file);
    };
    addEventListener('dragover', onDrag, options);
    addEventListener('drop', onDrag, options);
    return () => ending.abort();
  }, []);
}

export function SidePanels({ viewer }: PanelProps): VNode {
  const [wanted, setWanted] = useState(lastTab.value);
  const tabs = TABS.filter(({ applies }) => applies(viewer.scene));
  const open = tabs.find(({ name }) => name === wanted) ?? FIRST;
  const show = (name: string): void => setWanted((lastTab.value = name));
  useDroppedFiles((file) => {
    if (!PROGRAM.applies(viewer.scene)) return showMessage(t('notOpened', { name: file.name }));
    viewer.droppedFile = file;
    show(PROGRAM.name);
  });
  return (
    <aside data-panel={open.name}>
      {joining.isOpen && me.hasClass && me.role !== 'pupil' && <JoinForm />}
      {tabs.length > 1 && (
        <nav aria-label={t('panels')}>
          {tabs.map(({ name, wantsAttention }) => (
            <button key={name} aria-current={name === open.name} onClick={() => show(name)}>
              {t('tab', { name })}
              {wantsAttention?.(viewer.scene) && <i role="img" aria-label="has a problem" />}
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
