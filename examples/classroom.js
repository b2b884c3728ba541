// Wanders round its bay until it finds the dark square, and stops there.
//   node examples/classroom.js Thymio-01 127.0.0.1:44444
import { isMain, run } from './client.js';
import { createWanderer } from './wander.js';

const DARK = 500;

export function createController(random = Math.random) {
  const wander = createWanderer(random);
  return (sensors) => (Math.max(...sensors.groundSensorValues) < DARK ? [0, 0] : wander(sensors));
}

if (isMain(import.meta)) await run(createController());
