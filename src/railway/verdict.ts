import type { RailwayLayout, RailwayState, TrainState } from './snapshot.js';

/** In centimetres. A train that runs out of track halts with its engine on the last node. */
const ON_A_NODE = 0.01;

/** Why a game that has just been decided was won or lost. */
export function explainOutcome(layout: RailwayLayout, state: RailwayState): string {
  const { outcome, trains } = state;
  if (outcome === 'won') return 'Every passenger has arrived.';
  return trains
    .flatMap((train, at) => {
      const name = trains.length > 1 ? `Train ${at + 1}` : 'The train';
      return train.exploded ? `${name} ${fateOf(train, layout, state)}.` : [];
    })
    .join(' ');
}

function fateOf({ parts }: TrainState, { nodes }: RailwayLayout, { trains, mouths }: RailwayState): string {
  const [x, y] = parts[0]?.pos ?? [0, 0];
  const [nearest] = nodes
    .map(({ name, pos }) => ({ name, gap: Math.hypot(pos[0] - x, pos[1] - y) }))
    .sort((a, b) => a.gap - b.gap);
  if (!nearest) return 'crashed';
  if (nearest.gap > ON_A_NODE && trains.length > 1) return `hit another train near ${nearest.name}`;
  const mouth = mouths.find(({ name }) => name === nearest.name);
  if (!mouth) return `ran off the end of the track at ${nearest.name}`;
  return `ran into ${mouth.name}, ${mouth.built ? 'a tunnel mouth with no partner' : 'where no tunnel mouth was built'}`;
}
