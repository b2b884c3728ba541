import type { Figure } from './shape.js';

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
  strike(figure: Figure): boolean {
    const dx = figure.x - this.x;
    const dy = figure.y - this.y;
    const along = dx * this.directionX + dy * this.directionY;
    const across = dx * this.directionY - dy * this.directionX;
    const halfChordSquared = figure.shape.radius ** 2 - across ** 2;
    if (halfChordSquared < 0) return false;
    const halfChord = Math.sqrt(halfChordSquared);
    if (along + halfChord < 0 || along - halfChord >= this.length) return false;
    if (figure.shape.kind === 'polygon') return this.#strikePolygon(figure);
    this.length = Math.max(0, along - halfChord);
    return true;
  }

  /** Clips the ray to the inner side of each edge in turn (Cyrus-Beck). */
  #strikePolygon(figure: Figure): boolean {
    const { cos, sin } = figure;
    const x = (this.x - figure.x) * cos + (this.y - figure.y) * sin;
    const y = (this.y - figure.y) * cos - (this.x - figure.x) * sin;
    const directionX = this.directionX * cos + this.directionY * sin;
    const directionY = this.directionY * cos - this.directionX * sin;
    let enters = 0;
    let leaves = this.length;
    for (const { normalX, normalY, offset } of figure.shape.edges) {
      const height = x * normalX + y * normalY - offset;
      const descent = -(directionX * normalX + directionY * normalY);
      if (descent > 0) {
        if (height > enters * descent) enters = height / descent;
      } else if (height > 0) {
        return false;
      } else if (height > leaves * descent) {
        leaves = height / descent;
      }
    }
    if (enters >= leaves) return false;
    this.length = enters;
    return true;
  }
}
