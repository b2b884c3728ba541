import type { VNode } from 'preact';
import { command } from '../api/requests.js';
import { me } from '../class/identity.js';
import { Membership } from '../class/join-form.js';
import { takesText } from '../keys.js';
import type { Tone } from '../messages.js';
import { LocaleSwitch } from '../texts/locale-switch.js';
import { locale } from '../texts/texts.js';
import { t } from '../texts/viewer.js';
import type { PageProps } from './page.js';
import { RecordingSign } from './recording.js';
import { formatTime } from './words.js';

function statusOf({ viewer, isLost }: PageProps): [text: string, tone: Tone] {
  if (isLost) return [t('noConnection'), 'warn'];
  if (!viewer) return [t('connecting'), 'warn'];
  if (!viewer.scene.isLive) return [t('replay'), 'accent'];
  return viewer.scene.frame.state.stopped ? [t('stopped'), 'bad'] : [t('live'), 'good'];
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
      <span id="clock" title={t('arenaTime')}>
        {state && formatTime(state.time)}
      </span>
      <div id="actions">
        {me.role === 'pupil' && (
          <a id="to-practice" href="practice">
            {t('practise')}
          </a>
        )}
        <Membership />
        {state?.recording && <RecordingSign recording={state.recording} time={state.time} />}
        <button id="reset" class="live teacher" title={t('resetHint')} onClick={reset}>
          {t('reset')}
        </button>
        <button id="open-projector" title={t('projectorHint')} onClick={project}>
          {t('projector')}
        </button>
        <span id="language" data-code={locale}>
          <LocaleSwitch />
        </span>
      </div>
      {/* A finger that slips makes no click, and must stop the robots all the same. */}
      <button
        id="stop"
        class="live"
        aria-keyshortcuts="Space Control+Space"
        onClick={onStop}
        onPointerDown={onStop}
      >
        {t('emergencyStop')} <kbd>{takesText(document.activeElement) ? t('controlSpace') : t('space')}</kbd>
      </button>
    </header>
  );
}
