// How true twins stay, with the emulator's own pose as the truth, in simulated time.
import { parseArgs } from 'node:util';
import { driftAtRest, driveSquare, startNoisyThymio, worstMissWithFixes } from '../test/support/drift.js';
import { startRig } from '../test/support/rig.js';
import { roam, shareAsClaimed, shareWithin, watch } from '../test/support/sightings.js';
import { epuck, thymio } from '../test/support/worlds.js';
import { verdict } from './daemon.js';

const { values } = parseArgs({
  options: { seeds: { type: 'string', default: '10' }, minutes: { type: 'string', default: '30' } },
});
const [seeds, minutes] = [Number(values.seeds), Number(values.minutes)];
const WHEELS = { 'true wheels': {}, '2% slip and 1% mismatch': { slip: 0.02, mismatch: 0.01 } };
const percent = (share) => `${(100 * share).toFixed(1)}%`;

async function forSeeds(count, run) {
  const results = [];
  for (let seed = 1; seed <= count; seed++) results.push(await run(seed));
  return results;
}

async function driftAfter(seconds, seed, wheelErrors) {
  const rig = await startNoisyThymio(seed, wheelErrors);
  do await driveSquare(rig);
  while (rig.clock.now() < seconds);
  const drift = await driftAtRest(rig);
  return { drift, isAsClaimed: drift <= rig.state('R').device.uncertainty.distance };
}

function summary(results) {
  const drifts = results.map(({ drift }) => drift).sort((a, b) => a - b);
  const claimed = results.filter(({ isAsClaimed }) => isAsClaimed).length;
  return (
    `median ${drifts[drifts.length >> 1].toFixed(1)} cm, worst ${drifts.at(-1).toFixed(1)} cm, ` +
    `${claimed} of ${results.length} within the uncertainty`
  );
}

for (const [wheels, errors] of Object.entries(WHEELS)) {
  console.log(`A Thymio with ${wheels}`);
  const squares = await forSeeds(5 * seeds, (seed) => driftAfter(0, seed, errors));
  const share = squares.filter(({ drift }) => drift <= 10).length / squares.length;
  const target = errors.slip ? '' : ` (95%: ${verdict(share >= 0.95)})`;
  console.log(`  one 1 m square: ${summary(squares)}; ${percent(share)} within 10 cm${target}`);
  const worst = Math.max(...(await forSeeds(seeds, (seed) => worstMissWithFixes(seed, errors))));
  console.log(
    `  with fixes at 10 Hz, 100 ms late: worst ${worst.toFixed(2)} cm (1 cm: ${verdict(worst <= 1)})`,
  );
  const long = await forSeeds(seeds, (seed) => driftAfter(60 * minutes, seed, errors));
  console.log(`  ${minutes} minutes of squares without fixes: ${summary(long)}`);
}

console.log(
  'A minute with 5% slip and 2% mismatch, and sightings at 15 Hz that are 100 ms late, which is not told',
);
for (const [kind, robot, link] of [
  ['Thymio on a cable', thymio, {}],
  ['Thymio on the radio', thymio, { query: '?profile=thymio2-wireless', delay: 0.02 }],
  ['e-puck', epuck, { delay: 0.01 }],
]) {
  const runs = await forSeeds(seeds, async (seed) => {
    const real = { R: { seed, speedNoise: 8, ...link } };
    const rig = await startRig([robot('R', 60, 60)], { real, arena: { width: 200, height: 120 } });
    rig.emulators.R.chassis.setWheelErrors({ slip: 0.05, mismatch: 0.02 }, seed);
    const { estimate } = watch(rig, { seed });
    const misses = await roam(rig, 60, seed);
    const scale = rig.state('R').device.learned.wheelScale / rig.fleet.devices[0].driver.profile.wheelScale;
    return { ...misses, delay: 1000 * estimate.seconds, scale };
  });
  const all = (field) => runs.flatMap((run) => run[field]);
  const range = (field, decimals) =>
    [Math.min, Math.max].map((end) => end(...all(field)).toFixed(decimals)).join(' to ');
  const [driving, resting] = [shareWithin(all('driving'), 1, 3), shareWithin(all('resting'), 0.3, 1)];
  console.log(
    `  ${kind}: driving ${percent(driving)} within 1 cm and 3° (${verdict(driving >= 0.95)}), ` +
      `at rest ${percent(resting)} within 0.3 cm and 1° (${verdict(resting >= 0.95)}), ` +
      `${percent(shareAsClaimed(all('driving')))} of driving within the uncertainty; ` +
      `delay ${range('delay', 0)} ms, wheel scale ${range('scale', 3)} for 0.950`,
  );
}
