import type { Placed } from './shape.js';

/** A ray that remembers its nearest hit. Callers reuse one, so that casting allocates nothing. */
export class Ray {
  x = 0.5;
  y = 0.5;
  /** Of unit length. */
  directionX = 0.5;
  directionY = 0.5;
  length = 0.5;

  /** Ends the ray where it leaves the rectangle from the origin to (width, height). */
  confine(width: number, height: number): void {
    const { x, y, directionX, directionY } = this;
    const toSide = directionX === 0 ? Infinity : ((directionX > 0 ? width : 0) - x) / directionX;
    const toEnd = directionY === 0 ? Infinity : ((directionY > 0 ? height : 0) - y) / directionY;
    this.length = Math.max(0, Math.min(toSide, toEnd));
  }

  /** Shortens the ray if it meets the figure, and says whether it did. From inside, the length is 0. */
  strike(figure: Placed): boolean {
    const { directionX, directionY } = this;
    const { radius, edges } = figure.shape;
    // All is measured along the ray and to its left, beginning with the figure's origin.
    const along = (figure.x - this.x) * directionX + (figure.y - this.y) * directionY;
    const left = (figure.y - this.y) * directionX - (figure.x - this.x) * directionY;
    if (Math.abs(left) > radius) return false;
    const halfChord = Math.sqrt(radius * radius - left * left);
    let enters = along - halfChord;
    let leaves = along + halfChord;
    if (leaves < 0 || enters >= this.length) return false;

    let previous = edges.length > 0 ? edges[edges.length - 1] : undefined;
    if (previous !== undefined) {
      // The line enters a polygon where its corners pass from left to right, and leaves where they pass back.
      const cos = figure.cos * directionX + figure.sin * directionY;
      const sin = figure.sin * directionX - figure.cos * directionY;
      let previousLeft = left + previous.x * sin + previous.y * cos;
      enters = -Infinity;
      for (let index = 0; index < edges.length && enters < 0; index++) {
        const corner = edges[index];
        if (corner === undefined) break;
        const cornerLeft = left + corner.x * sin + corner.y * cos;
        if (cornerLeft > 0 !== previousLeft > 0) {
          const part = previousLeft / (previousLeft - cornerLeft);
          const x = previous.x + (corner.x - previous.x) * part;
          const y = previous.y + (corner.y - previous.y) * part;
          if (previousLeft > 0) enters = along + x * cos - y * sin;
          else leaves = along + x * cos - y * sin;
        }
        previous = corner;
        previousLeft = cornerLeft;
      }
      if (enters === -Infinity || leaves < 0 || enters >= this.length) return false;
    }
    this.length = Math.max(0, enters);
    return true;
  }
}
