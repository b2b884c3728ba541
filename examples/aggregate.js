// A swarm gathers by messages alone: each robot heads for those that it hears, and no robot knows where it is.
//   node examples/aggregate.js [SEED]
import { openSession } from 'robobridge';
import { isMain } from './client.js';

const STEP = 0.1;
const SPEED = 10;
/** Centimetres between two robots' axles at which they count as together. */
const TOGETHER = 20;
/** A robot with this many such neighbours stays. */
const ENOUGH = 3;
/** A proximity reading at which something is in the way. */
const BLOCKED = 2500;

/** Gives wheel speeds. Each message holds the number of robots that its sender hears, so crowds pull hardest. */
function decide({ proximitySensorValues }, messages) {
  if (messages.filter(({ range }) => range < TOGETHER).length >= ENOUGH) return [0, 0];
  if (Math.max(...proximitySensorValues.slice(0, 5)) > BLOCKED) return [SPEED / 2, -SPEED / 2];
  let [ahead, left] = [0, 0];
  for (const { value, bearing } of messages.filter((message) => message.value >= ENOUGH)) {
    ahead += value * Math.cos((bearing * Math.PI) / 180);
    left += value * Math.sin((bearing * Math.PI) / 180);
  }
  const turn = Math.max(-1, Math.min(1, Math.atan2(left, ahead)));
  return [SPEED * (1 - turn), SPEED * (1 + turn)];
}

/** The mean distance from each robot to its three nearest, in cm. Only this report looks at positions. */
export function spacing({ robots }) {
  const places = robots.map((robot) => robot.sensors().pos);
  const nearest = places.flatMap(([x, y]) =>
    places
      .map(([otherX, otherY]) => Math.hypot(otherX - x, otherY - y))
      .sort((a, b) => a - b)
      .slice(1, 4),
  );
  return nearest.reduce((sum, distance) => sum + distance) / nearest.length;
}

export async function gather(session, seconds) {
  for (let step = 0; step < seconds / STEP; step++) {
    for (const robot of session.robots) {
      robot.setSpeed(...decide(robot.sensors(), robot.messages()));
      robot.send(robot.messages().length);
    }
    await session.step(STEP);
  }
}

export const WORLD = [
  { type: 'world', width: 240, height: 240, color: 'white' },
  { type: 'scatter', count: 20, element: { type: 'thymio2', name: 'Thymio' } },
];

if (isMain(import.meta)) {
  const session = await openSession({ world: WORLD, seed: Number(process.argv[2] ?? 1) });
  for (; session.time <= 120; await gather(session, 20))
    console.log(`${session.time} s: neighbours are ${spacing(session).toFixed(0)} cm apart`);
  await session.close();
}
