// Charges at the opponent, and turns back at the black ring.
//   node examples/sumo.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';

/** In cm/s. A real robot needs about 3 cm to stop from this speed, and its ground sensors lead by 7. */
const SPEED = 11;
const TURNING_SPEED = 7;
/** White reads about 940, and black about 80. */
const DARK = 500;
const DEGREES_TO_TURN = 130;

export function createController() {
  /** While it turns back: its heading at the ring, and 1 for left or -1 for right. */
  let retreat;

  return ({ angle, groundSensorValues: [leftGround, rightGround], proximitySensorValues: proximity }) => {
    if (!retreat && Math.min(leftGround, rightGround) < DARK) {
      retreat = { from: angle, side: leftGround < rightGround ? -1 : 1 };
    }
    if (retreat) {
      const turned = Math.abs(((angle - retreat.from + 540) % 360) - 180);
      if (turned < DEGREES_TO_TURN) return [-retreat.side * TURNING_SPEED, retreat.side * TURNING_SPEED];
      retreat = undefined;
    }
    const leftwards = (proximity[0] + proximity[1] - proximity[3] - proximity[4]) / 2000;
    return [SPEED - leftwards, SPEED + leftwards];
  };
}

if (isMain(import.meta)) await run(createController());
