import type { Gap } from '../geometry/gap.js';
import type { Body } from './body.js';

const ELASTICITY = 0.9;
export const PAIR_ELASTICITY = ELASTICITY ** 2;

/**
 * Exchanges the impulse j = (1 + e) u / (1/m1 + 1/m2 + (r1 x n)²/I1 + (r2 x n)²/I2) between a free body and
 * another, or a wall. `gap` leads from the first to the second and is taken before they are parted.
 */
export function exchangeImpulse(first: Body, second: Body | undefined, gap: Gap): void {
  const { normalX, normalY } = gap;
  // The point's place along the normal drops out of r x n, so the depth of the overlap plays no part.
  const firstArm = (gap.pointX - first.x) * normalY - (gap.pointY - first.y) * normalX;
  let closingSpeed = first.velocityX * normalX + first.velocityY * normalY + first.spin * firstArm;
  let compliance = 1 / first.mass + firstArm ** 2 / first.inertia;
  let secondArm = 0;
  if (second) {
    secondArm = (gap.pointX - second.x) * normalY - (gap.pointY - second.y) * normalX;
    closingSpeed -= second.velocityX * normalX + second.velocityY * normalY + second.spin * secondArm;
    compliance += 1 / second.mass + secondArm ** 2 / second.inertia;
  }

  const bothAreFree = second?.mobility === 'free';
  if (closingSpeed <= 0 && !bothAreFree) return;
  const elasticity = second && second.mass < Infinity ? PAIR_ELASTICITY : ELASTICITY;
  const impulse = ((1 + elasticity) * closingSpeed) / compliance;
  first.velocityX -= (impulse * normalX) / first.mass;
  first.velocityY -= (impulse * normalY) / first.mass;
  first.spin -= (impulse * firstArm) / first.inertia;
  if (!bothAreFree) return;
  second.velocityX += (impulse * normalX) / second.mass;
  second.velocityY += (impulse * normalY) / second.mass;
  second.spin += (impulse * secondArm) / second.inertia;
}
