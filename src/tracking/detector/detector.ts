import { distanceBetween } from '../../geometry/pose.js';
import { centreOf, cornerOf, mapQuad, type Picture, type Quad, type Region, wholeOf } from '../picture.js';
import { BlobFinder } from './blobs.js';
import { readCells } from './cells.js';
import { fitEdges, type Outline } from './edges.js';

/** Any two codes differ in 11 bits or more. */
const FORGIVEN_BITS = 2;
/** Noise is 587 times less likely to resemble the one marker that is expected at a place. */
const FORGIVEN_IF_EXPECTED = 4;
/**
 * A low threshold parts a marker from noise and from a projector's bright lines, and a high one mends a blurred border.
 * A whole frame is searched with the first two.
 */
const THRESHOLD_SHARES = [0.35, 0.5, 0.65, 0.22];

/** Its corners start at its top left. */
export interface Detection extends Outline {
  readonly id: number;
}

/** Finds AprilTag 36h11 markers. */
export class Detector {
  readonly #blobs = new BlobFinder();

  /** Every marker in a picture, whatever its id. `tryHarder` takes twice as long. */
  findAll(picture: Picture, tryHarder = false): Detection[] {
    const found: Detection[] = [];
    for (const share of THRESHOLD_SHARES.slice(0, tryHarder ? undefined : 2)) {
      for (const quad of this.#quadsIn(picture, wholeOf(picture), share)) {
        const detection = read(picture, quad);
        if (detection && !found.some((other) => isSame(other, detection))) found.push(detection);
      }
    }
    return found;
  }

  /** One marker that should be in this region. */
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
function read(picture: Picture, quad: Quad, expectedId?: number): Detection | undefined {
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
