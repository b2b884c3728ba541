import type { VNode } from 'preact';
import { mayManage } from '../class/identity.js';
import { Scoreboard } from '../match/scoreboard.js';
import { hasScore } from '../match/standings.js';
import { ProjectorControls } from '../projector/controls.js';
import { t } from '../texts/viewer.js';
import type { Viewer } from '../viewer.js';
import { Header } from './header.js';
import { Notices } from './notices.js';
import { ReplayBar } from './replay-bar.js';
import { SidePanels } from './side-panels.js';
import { ViewTools } from './view-tools.js';
import { joined } from './words.js';

export interface PageProps {
  /** Undefined until the first frame. */
  readonly viewer: Viewer | undefined;
  readonly isLost: boolean;
  readonly isStopOwed: boolean;
  readonly onStop: () => void;
}

export function Page(props: PageProps): VNode {
  const { viewer, isLost } = props;
  const frame = viewer?.scene.frame;
  const match = frame?.state.match;
  const playback = frame?.details.playback;
  const projector = viewer?.stage.projector.active ? viewer.stage.projector : undefined;
  const classes = joined(
    ' ',
    isLost && 'lost',
    !isLost && frame?.state.stopped && 'stopped',
    playback && 'replaying',
    !mayManage() && 'not-teacher',
    projector && `projecting controls-${projector.controls}`,
  );
  return (
    <div id="page" class={classes}>
      <Header {...props} />
      <main>
        {!projector && hasScore(match) && <Scoreboard match={match} />}
        <div id="view">
          <Notices {...props} />
          <div id="stage">
            <canvas id="arena" tabIndex={0} role="img" aria-label={t('arena')} />
            {viewer &&
              (projector ? <ProjectorControls projector={projector} /> : <ViewTools stage={viewer.stage} />)}
          </div>
        </div>
        {playback && !projector && <ReplayBar playback={playback} time={frame.state.time} />}
      </main>
      {viewer && !projector && <SidePanels viewer={viewer} />}
    </div>
  );
}
