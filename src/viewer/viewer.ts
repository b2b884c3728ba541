import type { Connection, Frame } from './api/connection.js';
import { changes } from './api/requests.js';
import { askForToken } from './api/token.js';
import { askAboutOthersRobot } from './class/others-robots.js';
import { Driving } from './driving.js';
import { dismissFailure, reviewMessage, showMessage } from './messages.js';
import { inPageWords } from './panels/words.js';
import { announceVerdicts } from './scene/railways.js';
import { Scene } from './scene/scene.js';
import { Stage } from './stage/stage.js';

/** All that the panels show and change, from the first frame on. */
export class Viewer {
  readonly scene: Scene;
  readonly stage: Stage;
  readonly driving: Driving;
  isConnected = true;
  /** When the page met another daemon than the one it knew, until the user has taken note. */
  restartSeenAt: number | undefined;
  /** Until the program panel has opened it. */
  droppedFile: File | undefined;

  constructor(frame: Frame, connection: Connection, canvas: HTMLCanvasElement) {
    this.scene = new Scene(frame);
    this.stage = new Stage(canvas, this.scene);
    this.driving = new Driving(this.scene, connection);
    changes.review = (path, body) => askAboutOthersRobot(this.scene, path, body);

    const animate = (): void => {
      requestAnimationFrame(animate);
      this.stage.draw();
      connection.requestFrame(() => this.stage.interest());
    };
    requestAnimationFrame(animate);
  }

  onFrame(frame: Frame): void {
    const before = this.scene.frame;
    if (!this.isConnected) dismissFailure();
    this.isConnected = true;
    if (frame.details.daemon !== before.details.daemon)
      this.restartSeenAt = frame.details.playback ? undefined : performance.now();
    if (frame.world !== before.world || frame.details.resets !== before.details.resets)
      this.stage.placing.forget();
    this.scene.update(frame);
    this.driving.update(frame.world !== before.world);
    announceVerdicts(before, frame);
    reviewMessage(frame);
  }

  /** The stream refuses only driving. */
  onRefusal(error: string, status: number): void {
    this.driving.halt();
    // The hand is on the arrow keys and the space bar, which must go on working.
    if (status === 401) return askForToken({ takesFocus: false });
    const { scene } = this;
    const robot = scene.selectedRobot;
    const obstacle = (): string => JSON.stringify([robot?.state.free, robot?.state.group]);
    const met = obstacle();
    // A robot that was taken from this page was its own, so nothing about it says that the news is old.
    const wasInTheWay = !robot?.state.controller?.startsWith('viewer');
    showMessage(inPageWords(error), {
      isOver: () => scene.selectedRobot !== robot || (wasInTheWay && obstacle() !== met),
    });
  }

  onLost(): void {
    this.driving.halt();
    this.isConnected = false;
  }
}
