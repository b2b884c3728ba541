import { wrapAngle } from '../geometry/pose.js';
import { fitHomography } from './homography.js';
import { centreOf, mapQuad, type Quad } from './picture.js';
import type { TableMarker } from './plan.js';
import { fitSquare } from './square.js';

/** A share of a marker's side. The lens is not known yet, and bends them by less than this. */
const PLAUSIBLE_DISTORTION = 0.15;
/** Turning the whole plan by half may look as good. Then markers are taken to lie upright, and most in their places. */
const TIE_BREAK = 0.005;

export interface SeenMarker {
  readonly marker: TableMarker;
  readonly corners: Quad;
}

/** The table markers that lie in each other's places, each with the one whose place it has. */
export function findMislaid(seen: readonly SeenMarker[]): [TableMarker, TableMarker][] {
  const planned = seen.map(({ marker }) => marker);
  const pixels = seen.map(({ corners }) => centreOf(corners));
  const scored = arrangementsOf(planned).map((places) => {
    const toTable = fitHomography(
      pixels,
      places.map(({ centre }) => centre),
    );
    const squares = seen.map(({ corners }) => fitSquare(mapQuad(corners, toTable)));
    const distortion = Math.max(...squares.map((square) => square.distortion));
    const turned = squares.filter(({ angle }) => Math.abs(wrapAngle(angle - Math.PI / 2)) > Math.PI / 4);
    const exchanged = places.filter((place, index) => place !== planned[index]);
    return { places, distortion, score: distortion + TIE_BREAK * (turned.length + exchanged.length / 2) };
  });
  const [best] = scored
    .filter(({ distortion }) => distortion < PLAUSIBLE_DISTORTION)
    .sort((a, b) => a.score - b.score);
  return planned.flatMap((marker, index) => {
    const place = best?.places[index] ?? marker;
    return place === marker ? [] : [[marker, place]];
  });
}

/** Every order of four, and of more each exchange of two. */
function arrangementsOf<Item>(items: Item[]): Item[][] {
  if (items.length <= 1) return [items];
  if (items.length <= 4) {
    return items.flatMap((first, index) =>
      arrangementsOf(items.toSpliced(index, 1)).map((rest) => [first, ...rest]),
    );
  }
  const exchanges = items.flatMap((one, index) =>
    items.slice(0, index).map((other, earlier) => items.with(index, other).with(earlier, one)),
  );
  return [items, ...exchanges];
}
