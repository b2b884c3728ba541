import { distanceBetween, toPose } from '../../geometry/pose.js';
import type { Outcome, TrainState } from '../../railway/snapshot.js';
import type { Frame } from '../api/connection.js';
import { showMessage } from '../messages.js';
import { pointOf, type Railway, railwaysOf } from './railways.js';

/** In centimetres. A train that runs out of track halts with its engine on the last node. */
const ON_A_NODE = 0.01;

export interface Verdict {
  readonly isWon: boolean;
  readonly reason: string;
  /** The arena's. */
  readonly time: number;
}

/** How each railway's last game ended. The state forgets that a second later, when the level starts again. */
export class Verdicts {
  /** By the railway's index. */
  readonly last = new Map<number, Verdict>();
  readonly #outcomes = new Map<number, Outcome>();
  #world: Frame['world'] | undefined;

  update(frame: Frame): void {
    if (frame.world !== this.#world) for (const map of [this.last, this.#outcomes]) map.clear();
    this.#world = frame.world;
    for (const railway of railwaysOf(frame)) {
      const { index, outcome } = railway.state;
      const before = this.#outcomes.get(index);
      this.#outcomes.set(index, outcome);
      // Trains with no passengers have won before they set off, which decides nothing.
      if (outcome === before || outcome === 'playing' || (outcome === 'won' && before !== 'playing'))
        continue;
      const isWon = outcome === 'won';
      const reason = isWon ? 'Every passenger has arrived.' : explainLoss(railway);
      this.last.set(index, { isWon, reason, time: frame.state.time });
      showMessage(`${isWon ? 'Won' : 'Lost'}. ${reason}`, { tone: isWon ? 'good' : 'bad' });
    }
  }
}

function explainLoss(railway: Railway): string {
  const { trains } = railway.state;
  const explain = (train: TrainState, at: number): string | never[] =>
    train.exploded ? `${trains.length > 1 ? `Train ${at + 1}` : 'The train'} ${fateOf(train, railway)}.` : [];
  return trains.flatMap(explain).join(' ');
}

function fateOf({ parts: [engine] }: TrainState, { layout, state }: Railway): string {
  const [nearest] = layout.nodes
    .map((node) => ({ name: node.name, gap: engine ? distanceBetween(toPose(engine), pointOf(node)) : 0 }))
    .sort((a, b) => a.gap - b.gap);
  if (!nearest) return 'crashed';
  if (nearest.gap > ON_A_NODE && state.trains.length > 1) return `hit another train near ${nearest.name}`;
  const mouth = state.mouths.find(({ name }) => name === nearest.name);
  if (!mouth) return `ran off the end of the track at ${nearest.name}`;
  return `ran into ${mouth.name}, ${mouth.built ? 'a tunnel mouth with no partner' : 'where no tunnel mouth was built'}`;
}
