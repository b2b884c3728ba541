import type { Connection, Frame } from './connection.js';
import { byId, setText } from './dom.js';
import { Driving } from './driving.js';
import { Inspector } from './panels/inspector.js';
import { RailwayPanel } from './panels/railway-panel.js';
import { ReplayBar } from './panels/replay-bar.js';
import { Roster } from './panels/roster.js';
import { formatTime } from './panels/words.js';
import { Scene } from './scene.js';
import { Stage } from './stage.js';

/** Figures that change faster cannot be read. */
const PANEL_MILLISECONDS = 100;

/** The parts of the page that need a first frame. */
export class Viewer {
  readonly scene: Scene;
  readonly driving: Driving;
  readonly replayBar: ReplayBar;

  constructor(frame: Frame, connection: Connection) {
    const scene = new Scene(frame);
    const stage = new Stage(scene);
    this.scene = scene;
    this.driving = new Driving(scene, connection);
    this.replayBar = new ReplayBar(scene);
    const panels = [
      new Roster(scene, stage.viewport),
      new Inspector(scene),
      new RailwayPanel(scene),
      this.replayBar,
    ];

    let panelsDue = 0;
    const animate = (now: number): void => {
      requestAnimationFrame(animate);
      connection.requestFrame(stage.draw());
      if (now < panelsDue) return;
      panelsDue = now + PANEL_MILLISECONDS;
      setText(byId('clock'), formatTime(scene.frame.state.time));
      for (const panel of panels) panel.update();
    };
    requestAnimationFrame(animate);
  }

  update(frame: Frame): void {
    this.scene.update(frame);
    this.driving.update();
  }
}
