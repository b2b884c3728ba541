// A random walk that other examples build on.
const SPEED = 10;
const TURNING_SPEED = 6;
/** Centimetres. */
const TOO_NEAR = 6;
/** At some 30 readings a second, this is up to a quarter turn. */
const MOST_EXTRA_READINGS = 40;

/** Drives straight on. While the way is barred it turns on the spot, and then for a random time more. */
export function createWanderer(random) {
  /** 1 for left, -1 for right. Keeping to one side gets it out of corners. */
  let side = 1;
  let readingsToTurn = 0;

  return ({ proximitySensorDistances: [farLeft, left, middle, right, farRight] }, isBarred = false) => {
    if (isBarred || Math.min(farLeft, left, middle, right, farRight) < TOO_NEAR) {
      if (readingsToTurn <= 0) side = farLeft + left < farRight + right ? -1 : 1;
      readingsToTurn = 2 + random() * MOST_EXTRA_READINGS;
    }
    return --readingsToTurn > 0 ? [-side * TURNING_SPEED, side * TURNING_SPEED] : [SPEED, SPEED];
  };
}
