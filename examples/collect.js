// Sweeps the pucks of the world collect.json towards the end at which it started, one lane after another.
//   robobridge run --world collect.json --program examples/collect.js --seeds 1-30
//   node examples/collect.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';
import { steerTowards } from './steering.js';

const MIDDLE = 80;
/** In cm/s. */
const SPEED = 14;
/** Seconds after which it gives up a point, as when the other robot is in the way. */
const PATIENCE = 9;

export function createController(random = Math.random) {
  let homewards;
  let route = [];
  let setOutAt = 0;

  return (sensors, { time }) => {
    const [x, y] = sensors.pos;
    homewards ??= Math.sign(x - MIDDLE);
    if (route.length === 0) {
      // It goes out along the wall, so as to push nothing the wrong way.
      const lane = 20 + 60 * random();
      const wall = lane < 50 ? 9 : 91;
      const [near, far] = [MIDDLE + 42 * homewards, MIDDLE - 32 * homewards];
      route = [
        [near, wall],
        [far, wall],
        [far, lane],
        [near, lane],
      ];
    }
    const [goal] = route;
    if (Math.hypot(goal[0] - x, goal[1] - y) < 5 || time - setOutAt > PATIENCE) {
      route.shift();
      setOutAt = time;
    }
    return steerTowards(sensors, goal, SPEED);
  };
}

if (isMain(import.meta)) await run(createController());
