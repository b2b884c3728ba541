import type { LinkState } from '../../bridge/state.js';
import { byId, create, setText, type Tone } from '../dom.js';
import { type Piece, RobotPiece } from '../pieces.js';
import type { Scene } from '../scene.js';
import type { Viewport } from '../viewport.js';
import { joined } from './words.js';

/** A longer list would cost more to keep fresh than the arena costs to draw. */
const MOST_ROWS = 50;
const SEARCHABLE = 8;
const LINK_TONES: Record<LinkState, Tone> = { online: 'good', connecting: 'warn', offline: 'bad' };

interface Row {
  readonly piece: Piece;
  readonly element: HTMLElement;
  update(): void;
}

function isPhysical(piece: Piece): boolean {
  return piece instanceof RobotPiece && piece.state.device !== null;
}

/** The list of robots, the physical ones first, and then of the bodies that can be moved. */
export class Roster {
  readonly #search = byId('search', HTMLInputElement);
  #rows: Row[] = [];

  constructor(
    readonly scene: Scene,
    readonly viewport: Viewport,
  ) {}

  update(): void {
    const { pieces, robots } = this.scene;
    const physical = pieces.filter(isPhysical);
    setText(byId('robot-count'), `${physical.length} physical · ${robots.length - physical.length} virtual`);

    this.#search.hidden = pieces.length <= SEARCHABLE;
    const wanted = this.#search.hidden ? '' : this.#search.value.trim().toLowerCase();
    const matches = [...new Set([...physical, ...pieces])].filter(({ name }) =>
      name.toLowerCase().includes(wanted),
    );
    const shown = matches.slice(0, MOST_ROWS);
    if (shown.length !== this.#rows.length || shown.some((piece, at) => piece !== this.#rows[at]?.piece)) {
      this.#rows = shown.map((piece) => this.#makeRow(piece));
      byId('pieces').replaceChildren(...this.#rows.map(({ element }) => element));
    }
    for (const row of this.#rows) row.update();

    const more = matches.length - shown.length;
    const unmatched = wanted && matches.length === 0 ? 'Nothing has that name.' : '';
    setText(byId('more'), more > 0 ? `${more} more. Find one by name, or click it in the arena.` : unmatched);
  }

  #makeRow(piece: Piece): Row {
    const [chip, controller, health] = [create('span', 'chip'), create('small', ''), create('small', '')];
    const kind = create('small', '', piece instanceof RobotPiece ? piece.model.title : '');
    const title = create('span', 'title', create('span', 'name', piece.name), kind);
    const button = create('button', 'row', title, chip, create('span', 'facts', controller, health));
    button.title = piece.name;
    button.addEventListener('click', () => {
      this.scene.selected = this.scene.selected === piece ? undefined : piece;
      this.viewport.reveal(piece.pose);
    });
    const update = (): void => {
      button.ariaPressed = String(this.scene.selected === piece);
      if (!(piece instanceof RobotPiece)) return setText(chip, 'loose body', 'plain');
      const { device, controller: holder } = piece.state;
      setText(controller, holder ?? 'No controller');
      if (!device) return setText(chip, 'virtual', 'plain');
      const { state, roundTrip, batteryVolts } = device;
      setText(chip, `physical · ${state}`, LINK_TONES[state]);
      const delay = roundTrip !== null && `${(roundTrip * 1000).toFixed(roundTrip < 0.01 ? 1 : 0)} ms`;
      setText(health, joined(' · ', delay, batteryVolts !== null && `${batteryVolts.toFixed(1)} V`));
    };
    return { piece, element: create('li', '', button), update };
  }
}
