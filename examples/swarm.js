// Gathers a swarm on the meadow. No robot knows where that is: each wanders, and turns back at its edge once on it.
// One process drives Thymio-01 up to the given number.
//   node examples/swarm.js 36 127.0.0.1:44444
import { isMain, run } from './client.js';
import { createWanderer } from './wander.js';

const DARK = 500;

export function createController(random = Math.random) {
  const wander = createWanderer(random);
  let hasArrived = false;

  return (sensors) => {
    const [left, right] = sensors.groundSensorValues;
    hasArrived ||= Math.max(left, right) < DARK;
    return wander(sensors, hasArrived && Math.min(left, right) > DARK);
  };
}

if (isMain(import.meta)) {
  const count = Number(process.argv[2] ?? 36);
  if (!(count >= 1)) {
    console.error('usage: node examples/swarm.js [ROBOTS] [HOST:PORT]');
    process.exit(2);
  }
  for (let n = 1; n <= count; n++) run(createController(), `Thymio-${String(n).padStart(2, '0')}`);
}
