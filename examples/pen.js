// Clears the yard: pushes each of the pen's eight boxes onto the grass, and backs up to the middle.
//   node examples/pen.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';

const SPEED = 9;
const BOXES = 8;
const DARK = 500;

/** Degrees to turn left, from -180 to 180. */
const turnBetween = (from, to) => ((to - from + 540) % 360) - 180;

/** Each `yield` sets the wheel speeds, and gives the next reading. */
function* clearTheYard() {
  let sensors = yield;
  const [homeX, homeY] = sensors.pos;

  for (let heading = 0; heading < 360; heading += 360 / BOXES) {
    const steer = (speed) => {
      const leftwards = Math.max(-5, Math.min(5, turnBetween(sensors.angle, heading) / 5));
      return [speed - leftwards, speed + leftwards];
    };
    const [cos, sin] = [Math.cos, Math.sin].map((part) => part((heading * Math.PI) / 180));
    const fromHome = () => (sensors.pos[0] - homeX) * cos + (sensors.pos[1] - homeY) * sin;

    while (Math.abs(turnBetween(sensors.angle, heading)) > 2) sensors = yield steer(0);
    while (Math.max(...sensors.groundSensorValues) > DARK) sensors = yield steer(SPEED);
    while (fromHome() > 0.5) sensors = yield steer(-Math.min(SPEED, 2 * fromHome()));
  }
}

export function createController() {
  const plan = clearTheYard();
  plan.next();
  return (sensors) => plan.next(sensors).value ?? [0, 0];
}

if (isMain(import.meta)) await run(createController());
