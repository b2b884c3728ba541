import { render } from 'preact';
import { Connection } from './api/connection.js';
import { EmergencyStop } from './api/emergency-stop.js';
import { offerToken } from './api/requests.js';
import { takeTokenFromAddress } from './api/token.js';
import { learnIdentity, me, takeCodeFromAddress } from './class/identity.js';
import { takesText } from './keys.js';
import { Page } from './panels/page.js';
import { togglePause } from './panels/replay-bar.js';
import { loadTexts, locale } from './texts/texts.js';
import { Viewer } from './viewer.js';

/** Figures that change faster cannot be read. */
const PANEL_MILLISECONDS = 100;
/** Asking also shows the teacher that a pupil is there. */
const IDENTITY_MILLISECONDS = 2000;

const stop = new EmergencyStop();
let viewer: Viewer | undefined;
let isUnreachable = false;

function pressStop(): void {
  void stop.press();
  viewer?.driving.halt();
}

/** The panels are a plain function of the viewer, so nothing has to announce its changes. */
function showPanels(): void {
  const isLost = viewer ? !viewer.isConnected : isUnreachable;
  render(<Page viewer={viewer} isLost={isLost} isStopOwed={stop.isOwed} onStop={pressStop} />, document.body);
}

/** The space bar stops, and presses no button, which browsers do on keydown or keyup. In text it takes Control. */
function onSpaceBar(event: KeyboardEvent): void {
  if (event.key !== ' ' || (takesText(event.target) && !event.ctrlKey)) return;
  event.preventDefault();
  if (event.type === 'keyup' || event.repeat) return;
  const playback = viewer?.scene.frame.details.playback;
  if (playback) togglePause(playback);
  else pressStop();
}

const askWhoWeAre = (): void => void learnIdentity().catch(() => undefined);

function acceptTokenInAddress(): void {
  takeCodeFromAddress();
  const offered = takeTokenFromAddress();
  if (offered !== undefined) void offerToken(offered);
}

function start(): void {
  document.documentElement.lang = locale;
  acceptTokenInAddress();
  askWhoWeAre();
  setInterval(() => me.hasClass && askWhoWeAre(), IDENTITY_MILLISECONDS);
  addEventListener('hashchange', acceptTokenInAddress);
  showPanels();
  setInterval(showPanels, PANEL_MILLISECONDS);
  for (const name of ['click', 'change', 'keydown', 'keyup'])
    addEventListener(name, () => setTimeout(showPanels));

  const connection = new Connection({
    onFrame(frame) {
      if (viewer ? !viewer.isConnected : isUnreachable) askWhoWeAre();
      if (viewer) return viewer.onFrame(frame);
      const canvas = document.querySelector<HTMLCanvasElement>('#arena');
      if (canvas) viewer = new Viewer(frame, connection, canvas);
      showPanels();
    },
    onRefusal: (error, status) => viewer?.onRefusal(error, status),
    onLost() {
      isUnreachable = true;
      viewer?.onLost();
    },
  });
}

// The stop does not wait for the texts.
addEventListener('keydown', onSpaceBar, { capture: true });
addEventListener('keyup', onSpaceBar, { capture: true });
void loadTexts().then(start);
