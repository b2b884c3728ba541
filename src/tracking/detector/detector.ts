import { distanceBetween } from '../../geometry/pose.js';
import { centreOf, cornerOf, mapQuad, type Picture, type Quad, type Region, wholeOf } from '../picture.js';
import { BlobFinder } from './blobs.js';
import { readCells } from './cells.js';
import { fitEdges, type Outline } from './edges.js';

/** Any two codes differ in 11 bits or more. */
const FORGIVEN_BITS = 2;
/** Noise is 587 times less likely to resemble the one marker that is expected at a place. */
const FORGIVEN_IF_EXPECTED = 4;
/** Halfway first. A lower threshold parts a marker from what is dark beside it, and a higher one mends its border. */
const THRESHOLD_SHARES = [0.5, 0.35, 0.65];

/** Its corners start at its top left. */
export interface Detection extends Outline {
  readonly id: number;
}

/** Finds AprilTag 36h11 markers. */
export class Detector {
  readonly #blobs = new BlobFinder();

  /** Every marker in a region, whatever its id. */
  findAll(picture: Picture, region: Region = wholeOf(picture)): Detection[] {
    const found: Detection[] = [];
    for (const quad of this.#quadsIn(picture, region, 0.5)) {
      const detection = read(picture, quad);
      if (detection && !found.some((other) => isSame(other, detection))) found.push(detection);
    }
    return found;
  }

  /** Tries harder, for one marker that should be in this region. */
  findOne(picture: Picture, region: Region, id: number): Detection | undefined {
    for (const share of THRESHOLD_SHARES) {
      for (const quad of this.#quadsIn(picture, region, share)) {
        const detection = read(picture, quad, id);
        if (detection?.id === id) return detection;
      }
    }
    return undefined;
  }

  #quadsIn(picture: Picture, region: Region, share: number): Quad[] {
    const isEmpty = !(region.right > region.left && region.bottom > region.top);
    return isEmpty ? [] : this.#blobs.findQuads(picture, region, share);
  }
}

/** Reads the marker that lies within a pixel or two of these corners. */
export function read(picture: Picture, quad: Quad, expectedId?: number): Detection | undefined {
  const rough = fitEdges(picture, quad);
  const outline = rough && fitEdges(picture, rough.corners);
  const match = outline && readCells(picture, outline.corners);
  if (!match || match.wrongBits > (match.id === expectedId ? FORGIVEN_IF_EXPECTED : FORGIVEN_BITS)) {
    return undefined;
  }
  const corners = mapQuad(outline.corners, (_, index) =>
    cornerOf(outline.corners, index + match.firstCorner),
  );
  return { id: match.id, corners, blur: outline.blur };
}

/** One piece of paper, and not a second copy of it. */
export function isSame(one: Detection, other: Detection): boolean {
  const side = distanceBetween(one.corners[0], one.corners[1]);
  return one.id === other.id && distanceBetween(centreOf(one.corners), centreOf(other.corners)) < side / 2;
}
