import type { PlaybackView } from '../../servers/web/protocol.js';
import { command, newestOnly } from '../commands.js';
import { byId, create, onClick, setText } from '../dom.js';
import type { Scene } from '../scene.js';
import { formatTime } from './words.js';

/** Pause, seek, speed and marks, shown only for a recording. */
export class ReplayBar {
  readonly #slider = byId('seek', HTMLInputElement);
  readonly #speed = byId('replay-speed', HTMLSelectElement);
  readonly #send = newestOnly();
  #seeksUnderWay = 0;
  #marksShown = '';

  constructor(readonly scene: Scene) {
    onClick('play', () => this.togglePause());
    this.#slider.addEventListener('input', () => void this.#seek(this.#slider.valueAsNumber));
    this.#speed.addEventListener(
      'change',
      () => void command('PUT', 'playback', { speed: Number(this.#speed.value) }),
    );
  }

  togglePause(): void {
    const { playback } = this.scene.frame.details;
    if (playback) void command('PUT', 'playback', { paused: !playback.paused });
  }

  update(): void {
    const { details, state } = this.scene.frame;
    const { playback } = details;
    byId('replay').hidden = !playback;
    if (!playback) return;
    setText(byId('play'), playback.paused ? 'Play' : 'Pause');
    setText(byId('replay-end'), formatTime(playback.end));
    Object.assign(this.#slider, {
      min: playback.start,
      max: playback.end,
      ariaValueText: formatTime(state.time),
    });
    if (this.#seeksUnderWay === 0 && !this.#slider.matches(':active'))
      this.#slider.valueAsNumber = state.time;
    if (document.activeElement !== this.#speed) this.#speed.value = String(playback.speed);
    this.#showMarks(playback);
  }

  async #seek(time: number): Promise<void> {
    this.#seeksUnderWay++;
    await this.#send('playback', { time });
    this.#seeksUnderWay--;
  }

  #showMarks({ start, end, marks }: PlaybackView): void {
    const signature = JSON.stringify([start, end, marks]);
    if (signature === this.#marksShown) return;
    this.#marksShown = signature;
    const buttons = marks.map(({ time, label }) => {
      const button = create('button', '', label);
      button.title = `${formatTime(time)} ${label}`;
      button.style.left = `${(100 * (time - start)) / (end - start)}%`;
      button.addEventListener('click', () => void this.#seek(time));
      return button;
    });
    byId('marks').replaceChildren(...buttons);
  }
}
