// Keeps a wall on its left until it reaches the dark square.
//   node examples/maze.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';

const SPEED = 10;
const TURNING_SPEED = 5;
const DARK = 500;
/** Centimetres, as the far left sensor and those ahead read them. */
const FROM_WALL = 9;
const WALL_LOST = 12;
const BLOCKED = 6;
/** The sensor looks ahead, so the robot rolls this many centimetres past where a wall seems to end. */
const OVERRUN = 9;
/** In cm/s, for the circle that then takes it round the end. */
const CIRCLING = 4;

export function createController() {
  let lastAtWall;

  return ({ pos, groundSensorValues, proximitySensorDistances: [farLeft, left, middle, right] }) => {
    if (Math.max(...groundSensorValues) < DARK) return [0, 0];
    if (Math.min(left, middle, right) < BLOCKED) return [TURNING_SPEED, -TURNING_SPEED];
    if (farLeft < WALL_LOST || !lastAtWall) lastAtWall = pos;
    let leftwards = (farLeft - FROM_WALL) / 2;
    if (farLeft >= WALL_LOST) {
      leftwards = Math.hypot(pos[0] - lastAtWall[0], pos[1] - lastAtWall[1]) < OVERRUN ? 0 : CIRCLING;
    }
    return [SPEED - leftwards, SPEED + leftwards];
  };
}

if (isMain(import.meta)) await run(createController());
