import type { ArenaState } from '../bridge/state.js';
import { acceptTokens, command, showRefusal } from './commands.js';
import { Connection, type Frame } from './connection.js';
import { byId, onClick, setText } from './dom.js';
import { Viewer } from './viewer.js';

let viewer: Viewer | undefined;

function describeHalt({ robots }: ArenaState): string {
  const runaways = robots.filter(({ device }) => device?.mayBeMoving).map(({ name }) => name);
  if (runaways.length === 0) return 'Every robot is halted.';
  return `Out of reach and perhaps still moving: ${runaways.join(', ')}.`;
}

/** With no frame, the connection is lost. */
function showStatus(frame: Frame | undefined): void {
  const stopped = frame?.state.stopped ?? false;
  const { classList } = document.body;
  byId('lost').hidden = !classList.toggle('lost', !frame);
  byId('stopped').hidden = !classList.toggle('stopped', stopped);
  if (frame?.state.stopped) setText(byId('halted'), describeHalt(frame.state));
  const status = byId('status');
  if (!frame) setText(status, 'No connection', 'warn');
  else if (classList.toggle('replaying', frame.details.playback !== null))
    setText(status, 'Replay', 'accent');
  else setText(status, stopped ? 'Stopped' : 'Live', stopped ? 'bad' : 'good');
}

function emergencyStop(): void {
  void command('POST', 'stop');
  viewer?.driving.halt();
}

/** Wherever the focus is, the space bar stops, and presses no button. Browsers press on keydown or keyup. */
function onSpaceBar(event: KeyboardEvent): void {
  if (event.key !== ' ') return;
  if (!(event.target instanceof HTMLInputElement)) event.preventDefault();
  if (event.type === 'keyup' || event.repeat) return;
  if (viewer && !viewer.scene.isLive) viewer.replayBar.togglePause();
  else emergencyStop();
}

acceptTokens();
onClick('stop', emergencyStop);
// A finger that slips makes no click, and must stop the robots all the same.
byId('stop').addEventListener('pointerdown', emergencyStop);
onClick('resume', () => command('POST', 'resume'));
onClick('reset', () => command('POST', 'reset'));
addEventListener('keydown', onSpaceBar, { capture: true });
addEventListener('keyup', onSpaceBar, { capture: true });

const connection = new Connection({
  onFrame(frame) {
    if (viewer) viewer.update(frame);
    else viewer = new Viewer(frame, connection);
    showStatus(frame);
  },
  onRefusal(error, status) {
    viewer?.driving.halt();
    showRefusal(error, status);
  },
  onLost() {
    viewer?.driving.halt();
    showStatus(undefined);
  },
});
