import type { RailwayState } from '../../railway/snapshot.js';
import type { WorldView } from '../../servers/web/protocol.js';
import { byId, create, setText, type Tone } from '../dom.js';
import { activate } from '../railways.js';
import type { Scene } from '../scene.js';

function verdict({ outcome, waiting }: RailwayState): [text: string, tone: Tone] {
  if (outcome === 'lost') return ['crashed', 'bad'];
  if (outcome === 'won') return ['everyone arrived', 'good'];
  return waiting ? ['waiting for the track to clear', 'warn'] : ['running', 'plain'];
}

function leversOf({ switches, mouths }: RailwayState): { name: string; locked: boolean; text: string }[] {
  return [
    ...switches.map((lever) => ({ ...lever, text: `${lever.name} → ${lever.active}` })),
    ...mouths.map((lever) => ({ ...lever, text: `${lever.built ? 'Remove' : 'Build'} ${lever.name}` })),
  ];
}

/** How each railway stands, with its switches and mouths as buttons, for those who use the keyboard. */
export class RailwayPanel {
  readonly #section = byId('railways');
  #world: WorldView | undefined;
  #blocks: { readonly chip: HTMLElement; readonly buttons: HTMLButtonElement[] }[] = [];

  constructor(readonly scene: Scene) {}

  update(): void {
    const { world, state } = this.scene.frame;
    const railways = state.railways ?? [];
    if (world !== this.#world || railways.length !== this.#blocks.length) this.#build(railways);
    this.#world = world;
    railways.forEach((railway, index) => {
      const block = this.#blocks[index];
      if (!block) return;
      setText(block.chip, ...verdict(railway));
      leversOf(railway).forEach(({ text, locked }, place) => {
        const button = block.buttons[place];
        if (!button) return;
        setText(button, text);
        // Not `disabled`, which would drop the focus whenever a train passes.
        button.ariaDisabled = String(locked || !this.scene.isLive);
      });
    });
  }

  #build(railways: readonly RailwayState[]): void {
    this.#section.hidden = railways.length === 0;
    this.#section.replaceChildren();
    this.#blocks = railways.map((railway) => {
      const chip = create('span', 'chip');
      const buttons = leversOf(railway).map(({ name }) => {
        const button = create('button', '');
        button.addEventListener('click', () => activate({ railway: railway.index, node: name }));
        return button;
      });
      const title = railways.length > 1 ? `Railway ${railway.index}` : 'Railway';
      this.#section.append(create('h2', '', title, chip), create('div', '', ...buttons));
      return { chip, buttons };
    });
  }
}
