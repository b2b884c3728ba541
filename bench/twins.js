// How true twins stay, with the emulator's own pose as the truth, in simulated time.
import { driftAtRest, driveSquare, startNoisyThymio, worstMissWithFixes } from '../test/support/drift.js';
import { verdict } from './daemon.js';

async function drifts(seeds, seconds) {
  const found = [];
  for (let seed = 1; seed <= seeds; seed++) {
    const rig = await startNoisyThymio(seed);
    do await driveSquare(rig);
    while (rig.clock.now() < seconds);
    found.push(await driftAtRest(rig));
  }
  return found.sort((a, b) => a - b);
}

const summary = (found) =>
  `median ${found[found.length >> 1].toFixed(1)} cm, worst ${found.at(-1).toFixed(1)} cm`;

const square = await drifts(100, 0);
const within = square.filter((drift) => drift <= 10).length;
console.log(
  `One 1 m square: ${summary(square)}; ${within} of 100 seeds within 10 cm (95: ${verdict(within >= 95)})`,
);

let worst = 0;
for (let seed = 1; seed <= 20; seed++) worst = Math.max(worst, await worstMissWithFixes(seed));
console.log(
  `With fixes at 10 Hz, 100 ms late: worst ${worst.toFixed(2)} cm over 20 seeds (1 cm: ${verdict(worst <= 1)})`,
);

console.log(`30 minutes of squares without fixes, 20 seeds: ${summary(await drifts(20, 1800))}`);
