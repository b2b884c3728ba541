import type { VNode } from 'preact';
import { command } from '../api/requests.js';
import { Membership } from '../class/join-form.js';
import { takesText } from '../keys.js';
import type { Tone } from '../messages.js';
import type { PageProps } from './page.js';
import { RecordingSign } from './recording.js';
import { formatTime } from './words.js';

function statusOf({ viewer, isLost }: PageProps): [text: string, tone: Tone] {
  if (isLost) return ['No connection', 'warn'];
  if (!viewer) return ['Connecting', 'warn'];
  if (!viewer.scene.isLive) return ['Replay', 'accent'];
  return viewer.scene.frame.state.stopped ? ['Stopped', 'bad'] : ['Live', 'good'];
}

export function Header(props: PageProps): VNode {
  const { viewer, onStop } = props;
  const [status, tone] = statusOf(props);
  const state = viewer?.scene.frame.state;
  const reset = (): void => {
    viewer?.driving.halt();
    void command('POST', 'reset');
  };
  const project = (): void => {
    viewer?.stage.projector.show(true);
    void viewer?.stage.projector.fillScreen();
  };
  return (
    <header>
      <h1>
        <img src="viewer/icon.svg" alt="" width="30" height="30" />
        <span>robobridge</span>
      </h1>
      <span id="status" role="status" class="chip" data-tone={tone}>
        {status}
      </span>
      <span id="clock" title="Arena time">
        {state && formatTime(state.time)}
      </span>
      <div id="actions">
        <Membership />
        {state?.recording && <RecordingSign recording={state.recording} time={state.time} />}
        <button
          id="reset"
          class="live teacher"
          title="Put virtual things back, and stop physical robots"
          onClick={reset}
        >
          Reset
        </button>
        <button id="open-projector" title="Only the arena, fitted to the real table" onClick={project}>
          Projector
        </button>
      </div>
      {/* A finger that slips makes no click, and must stop the robots all the same. */}
      <button
        id="stop"
        class="live"
        aria-keyshortcuts="Space Control+Space"
        onClick={onStop}
        onPointerDown={onStop}
      >
        Emergency stop <kbd>{takesText(document.activeElement) ? 'Ctrl+Space' : 'Space'}</kbd>
      </button>
    </header>
  );
}
