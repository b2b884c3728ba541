import type { Gap, Wall } from './gap.js';
import type { Figure } from './shape.js';

/**
 * The edge that a polygon turns towards another figure. Heights are along the gap's normal, and places are along
 * the normal turned a quarter anticlockwise. Callers reuse one, so that measuring allocates nothing.
 */
export class FacingEdge {
  low = 0.5;
  high = 0.5;
  private heightAtLow = 0.5;
  private slope = 0.5;

  /** `side` is 1 for the figure from which the normal leads, and -1 for the other. */
  find(polygon: Figure, { normalX, normalY }: Gap, side: 1 | -1): void {
    const localX = normalX * polygon.cos + normalY * polygon.sin;
    const localY = normalY * polygon.cos - normalX * polygon.sin;
    const { edges } = polygon.shape;
    let edge = edges[0];
    let squareness = 0;
    for (let index = 0; index < edges.length; index++) {
      const next = edges[index];
      const facing = next === undefined ? 0 : side * (next.normalX * localX + next.normalY * localY);
      if (facing <= squareness) continue;
      squareness = facing;
      edge = next;
    }
    if (edge === undefined) throw new RangeError('A polygon needs edges.');
    const start = polygon.y * normalX - polygon.x * normalY + edge.y * localX - edge.x * localY;
    const height = polygon.x * normalX + polygon.y * normalY + edge.x * localX + edge.y * localY;
    const width = edge.length * squareness;
    this.slope = (edge.normalX * localY - edge.normalY * localX) / (side * squareness);
    this.low = side > 0 ? start : start - width;
    this.high = this.low + width;
    this.heightAtLow = height + this.slope * (this.low - start);
  }

  /** A straight wall, which has no ends. */
  flatten({ offset }: Wall): void {
    this.low = -1e9;
    this.high = 1e9;
    this.heightAtLow = offset;
    this.slope = 0;
  }

  heightAt(place: number): number {
    return this.heightAtLow + this.slope * (place - this.low);
  }
}
