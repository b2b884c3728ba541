// Follows a dark line, keeping both ground sensors on it.
//   node examples/line.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';

const SPEED = 9;
/** In cm/s, when one sensor is on white and the other on black. */
const STEERING = 6;
const BLACK = 90;
const WHITE = 930;

export function createController() {
  let lastSide = 1;

  return ({ groundSensorValues, proximitySensorValues }) => {
    if (proximitySensorValues[2] > 1000) return [0, 0];
    const [left, right] = groundSensorValues.map((value) => (WHITE - value) / (WHITE - BLACK));
    // Off the line: turn to where it was last seen.
    if (left + right < 0.2) return [-lastSide * STEERING, lastSide * STEERING];
    if (Math.abs(left - right) > 0.2) lastSide = Math.sign(left - right);
    return [SPEED - STEERING * (left - right), SPEED + STEERING * (left - right)];
  };
}

if (isMain(import.meta)) await run(createController());
