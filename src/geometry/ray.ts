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
    const { radius, corners } = figure.shape;
    // All is measured along the ray and to its left, beginning with the figure's origin.
    const along = (figure.x - this.x) * directionX + (figure.y - this.y) * directionY;
    const left = (figure.y - this.y) * directionX - (figure.x - this.x) * directionY;
    if (Math.abs(left) > radius) return false;
    const halfChord = Math.sqrt(radius * radius - left * left);
    let enters = along - halfChord;
    let leaves = along + halfChord;
    if (leaves < 0 || enters >= this.length) return false;

    if (corners.length > 0) {
      // The line enters a polygon where its corners pass from left to right, and leaves where they pass back.
      const cos = figure.cos * directionX + figure.sin * directionY;
      const sin = figure.sin * directionX - figure.cos * directionY;
      let previousX = corners[corners.length - 2] ?? 0;
      let previousY = corners[corners.length - 1] ?? 0;
      let previousLeft = left + previousX * sin + previousY * cos;
      enters = -Infinity;
      for (let at = 0; at < corners.length; at += 2) {
        const cornerX = corners[at] ?? 0;
        const cornerY = corners[at + 1] ?? 0;
        const cornerLeft = left + cornerX * sin + cornerY * cos;
        if (previousLeft > 0 ? cornerLeft <= 0 : cornerLeft > 0) {
          const part = previousLeft / (previousLeft - cornerLeft);
          const x = previousX + (cornerX - previousX) * part;
          const y = previousY + (cornerY - previousY) * part;
          if (previousLeft > 0) enters = along + x * cos - y * sin;
          else leaves = along + x * cos - y * sin;
          if (enters >= 0) break;
        }
        previousX = cornerX;
        previousY = cornerY;
        previousLeft = cornerLeft;
      }
      if (enters === -Infinity || leaves < 0 || enters >= this.length) return false;
    }
    this.length = Math.max(0, enters);
    return true;
  }
}
