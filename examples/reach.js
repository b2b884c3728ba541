// Heads for the goal in the middle of the world reach.json, round the pillars.
//   robobridge run --world reach.json --program examples/reach.js --seeds 1-30
//   node examples/reach.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';
import { steerTowards } from './steering.js';

const GOAL = [100, 50];
/** In cm/s. */
const SPEED = 12;
const TURNING_SPEED = 6;
/** A proximity sensor reads this at about 5 cm. */
const NEAR = 2800;
/** Seconds for which it drives on once the way is clear, to get past a pillar. */
const DETOUR = 0.8;

/** 1 for left or -1 for right. It keeps to a side until it is past, so that a gap cannot trap it. */
let side = 0;
let blockedAt = -Infinity;

export default function control(sensors, { time }) {
  const front = sensors.proximitySensorValues.slice(0, 5);
  if (Math.max(...front) > NEAR) {
    side ||= front[0] + front[1] > front[3] + front[4] ? -1 : 1;
    blockedAt = time;
    return [-side * TURNING_SPEED, side * TURNING_SPEED];
  }
  if (time - blockedAt < DETOUR) return [SPEED, SPEED];
  if (time - blockedAt > 2 * DETOUR) side = 0;
  return steerTowards(sensors, GOAL, SPEED);
}

if (isMain(import.meta)) await run(control);
