import assert from 'node:assert/strict';
import { distanceBetween, interpolate } from '../../src/geometry/pose.js';
import { Random } from '../../src/support/random.js';
import { startRig } from './rig.js';
import { thymio } from './worlds.js';

/** A Thymio with noisy speeds on a link that loses one reply in twenty, in an arena too large to matter. */
export async function startNoisyThymio(seed, wheelErrors = {}) {
  const real = { R: { seed, speedNoise: 8, delay: 0.005 } };
  const rig = await startRig([thymio('R', 5000, 5000)], { real, arena: { width: 10_000, height: 10_000 } });
  rig.emulators.R.chassis.setWheelErrors(wheelErrors, seed);
  const random = new Random(seed);
  rig.cables.R.tamper = (bytes, direction) =>
    direction === 'toHost' && random.chance(0.05) ? undefined : bytes;
  return rig;
}

/** Once round a 1 m square at 10 cm/s, which takes 43 s. */
export async function driveSquare(rig) {
  for (let side = 0; side < 4; side++) {
    rig.drive('R', 10);
    await rig.clock.advance(10);
    rig.drive('R', -10, 10);
    await rig.clock.advance((Math.PI * 9.4) / 4 / 10);
  }
}

/** Stops the robot, and gives the centimetres between it and its twin. */
export async function driftAtRest(rig) {
  rig.drive('R', 0);
  await rig.clock.advance(1);
  return distanceBetween(rig.twin('R'), rig.truePose('R'));
}

/** Round the square with fixes at 10 Hz, 100 ms late: the twin against the truth at each sample's time. */
export async function worstMissWithFixes(seed, wheelErrors) {
  const rig = await startNoisyThymio(seed, wheelErrors);
  const truth = [];
  rig.clock.every(0.01, () => truth.push({ time: rig.clock.now(), pose: rig.truePose('R') }));
  const truthAt = (time) => {
    const index = Math.max(
      0,
      truth.findLastIndex((moment) => moment.time <= time),
    );
    const [before, after = before] = [truth[index], truth[index + 1]];
    return interpolate(before.pose, after.pose, (time - before.time) / 0.01);
  };
  await rig.clock.advance(0.2);
  rig.clock.every(0.1, () => rig.bridge.placeRobot('R', truthAt(rig.clock.now() - 0.1), 0.1));
  const misses = [];
  rig.fleet.devices[0].on('sample', ({ roundTrip }) => {
    misses.push(distanceBetween(rig.twin('R'), truthAt(rig.clock.now() - roundTrip / 2)));
  });
  await driveSquare(rig);
  assert.ok(misses.length > 1500);
  return Math.max(...misses);
}
