import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Pair } from '../../bridge/state.js';
import { distanceBetween, type Point } from '../../geometry/pose.js';
import { fitHomography } from '../../tracking/homography.js';
import { request, showFailure } from '../api/requests.js';
import { showMessage } from '../messages.js';
import type { Projector } from './projector.js';

const COLUMNS = 4;
const ROWS = 3;
/** For the projector's lag and the camera's exposure. */
const SETTLING_MILLISECONDS = 700;
const TRIES = 4;
const FEWEST_MARKERS = 4;
/** Of the screen's height: the most by which a corner may miss the fit. More means a table that is not flat. */
const WORST_MISS = 0.02;

/** A marker on the screen. Its rows have "1" for white, and a white margin of one cell. */
interface Tile extends Point {
  readonly id: number;
  readonly rows: readonly string[];
  /** In pixels. */
  readonly cell: number;
}

interface Sighting {
  readonly id: number;
  /** In the arena, clockwise from the top left of the black square as it is drawn. */
  readonly corners: readonly Pair[];
}

/** Covers the screen with markers for a moment, and fits the projector to where the camera finds them. */
export function CameraFit({ projector }: { projector: Projector }): VNode {
  const [tiles, setTiles] = useState<readonly Tile[]>([]);
  useEffect(() => {
    const ending = new AbortController();
    const fit = async (): Promise<void> => {
      const { markers } = await request<{ markers: Pick<Tile, 'id' | 'rows'>[] }>('GET', 'camera/pattern');
      const shown = layOut(markers);
      setTiles(shown);
      const sightings = await search(ending.signal);
      if (!ending.signal.aborted) adopt(projector, shown, sightings);
    };
    void fit()
      .catch(showFailure)
      .finally(() => ending.signal.aborted || (projector.isAskingCamera = false));
    return () => ending.abort();
  }, [innerWidth, innerHeight]);
  return (
    <svg id="pattern" role="img" aria-label="Markers for the camera" shape-rendering="crispEdges">
      {tiles.map(({ id, x, y, cell, rows }) => (
        <path
          key={id}
          data-id={id}
          transform={`translate(${x} ${y}) scale(${cell})`}
          d={blackCellsOf(rows)}
        />
      ))}
    </svg>
  );
}

function layOut(markers: readonly Pick<Tile, 'id' | 'rows'>[]): Tile[] {
  const pitch = Math.min(innerWidth / COLUMNS, innerHeight / ROWS);
  return markers.map((marker, at) => {
    const cell = Math.floor((0.8 * pitch) / marker.rows.length);
    const start = (place: number, count: number, length: number): number =>
      Math.round(length / 2 + (place + 0.5 - count / 2) * pitch - (cell * marker.rows.length) / 2);
    return {
      ...marker,
      cell,
      x: start(at % COLUMNS, COLUMNS, innerWidth),
      y: start(Math.floor(at / COLUMNS), ROWS, innerHeight),
    };
  });
}

function blackCellsOf(rows: readonly string[]): string {
  return rows
    .flatMap((row, y) => [...row].map((cell, x) => (cell === '0' ? `M${x} ${y}h1v1h-1z` : '')))
    .join('');
}

async function search(ended: AbortSignal): Promise<readonly Sighting[]> {
  let sightings: readonly Sighting[] = [];
  for (let count = 0; count < TRIES && sightings.length < FEWEST_MARKERS && !ended.aborted; count++) {
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MILLISECONDS));
    ({ markers: sightings } = await request<{ markers: Sighting[] }>('GET', 'camera/projected'));
  }
  return sightings;
}

function cornersOf({ x, y, cell, rows }: Tile): Point[] {
  const [near, far] = [cell, (rows.length - 1) * cell];
  return [
    { x: x + near, y: y + near },
    { x: x + far, y: y + near },
    { x: x + far, y: y + far },
    { x: x + near, y: y + far },
  ];
}

function adopt(projector: Projector, tiles: readonly Tile[], sightings: readonly Sighting[]): void {
  const byHand = 'Or drag the corners by hand.';
  const pairs = sightings.flatMap(({ id, corners }) => {
    const tile = tiles.find((each) => each.id === id);
    return tile ? { onTable: corners.map(([x, y]) => ({ x, y })), onScreen: cornersOf(tile) } : [];
  });
  if (pairs.length < FEWEST_MARKERS) {
    const found = `The camera found ${pairs.length} of the ${tiles.length} projected markers, and needs ${FEWEST_MARKERS}.`;
    return showMessage(`${found} Clear the table, dim the room, and try again. ${byHand}`);
  }
  const [onTable, onScreen] = [pairs.flatMap((pair) => pair.onTable), pairs.flatMap((pair) => pair.onScreen)];
  const project = fitHomography(onTable, onScreen);
  const miss = Math.max(
    ...onTable.map((point, at) => distanceBetween(project(point), onScreen[at] ?? point)),
  );
  const { width, height } = projector.scene.frame.world;
  const corner = (x: number, y: number): Point => project({ x, y });
  const corners = [corner(0, height), corner(width, height), corner(width, 0), corner(0, 0)] as const;
  if (miss <= WORST_MISS * innerHeight && projector.fitTo(corners))
    showMessage(`The picture is fitted to the table, by ${pairs.length} markers.`, { tone: 'good' });
  else showMessage(`The projected markers do not lie as on a flat table. Clear it, and try again. ${byHand}`);
}
