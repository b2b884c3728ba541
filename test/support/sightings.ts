import { CameraDelay } from '../../src/bridge/physical/camera-delay.js';
import { distanceBetween, toRadians, wrapAngle } from '../../src/geometry/pose.js';
import { Random } from '../../src/support/random.js';

/**
 * A camera without pictures over a rig: the true poses with a detector's noise, late, and at uneven times.
 * `covered` names robots that it cannot see, and `falsify` may change a pose.
 */
export function watch(
  rig,
  {
    delay = 0.1,
    told,
    rate = 15,
    seed = 1,
    deviation,
    isOnPrint = () => false,
    falsify = (pose) => pose,
  } = {},
) {
  const random = new Random(seed, 'sightings');
  const noise = (size) => size * (random.uniform(-1, 1) + random.uniform(-1, 1) + random.uniform(-1, 1));
  const camera = { delay, estimate: new CameraDelay(told), covered: new Set(), falsify };
  const robots = rig.bridge.robots.filter(({ physical }) => physical);
  for (const { physical } of robots) physical.camera = { delay: camera.estimate, isOnPrint };
  rig.clock.every(1 / rate, () => {
    const seen = robots
      .filter(({ name }) => !camera.covered.has(name))
      .map(({ name, physical }) => {
        const { x, y, angle } = camera.falsify(rig.truePose(name));
        const pose = {
          x: x + noise(0.04),
          y: y + noise(0.04),
          angle: wrapAngle(angle + noise(toRadians(0.3))),
        };
        return { physical, pose };
      });
    rig.clock.after(camera.delay + random.uniform(-0.015, 0.015), () => {
      for (const { physical, pose } of seen) physical.sight({ pose, deviation, arrivedAt: rig.clock.now() });
    });
  });
  return camera;
}

/** How far a twin is from its robot just now, in centimetres and degrees. */
export function missOf(rig, name = 'R') {
  const [twin, truth] = [rig.twin(name), rig.truePose(name)];
  return {
    distance: distanceBetween(twin, truth),
    angle: Math.abs(wrapAngle(twin.angle - truth.angle)) / toRadians(1),
  };
}

/**
 * Has R spin at 73°/s to random goals on a table of 200 x 120 cm, drive there at 12 cm/s, and rest.
 * Gives the twin's misses while driving and at rest, each with the uncertainty that the state claimed.
 */
export async function roam(rig, seconds, seed = 1) {
  const random = new Random(seed, 'goals');
  const { clock, emulators } = rig;
  const misses = { driving: [], resting: [] };
  const spinSpeed = (toRadians(73) * rig.twin('R').model.axle) / 2;
  let [goal, restsUntil, movedAt] = [undefined, clock.now() + 1, -Infinity];
  const from = restsUntil;
  // No multiple of the polls' period, so that the twin is met at every age.
  const cancel = clock.every(0.023, () => {
    const [twin, now, { speeds }] = [rig.twin('R'), clock.now(), emulators.R.chassis];
    if (speeds.left !== 0 || speeds.right !== 0) movedAt = now;
    const claimed = rig.state('R').device.uncertainty;
    if (now >= from) misses[now - movedAt > 0.5 ? 'resting' : 'driving'].push({ ...missOf(rig), claimed });
    if (now < restsUntil) return;

    goal ??= { x: random.uniform(30, 170), y: random.uniform(30, 90) };
    const off = wrapAngle(Math.atan2(goal.y - twin.y, goal.x - twin.x) - twin.angle);
    const [forward, turning] =
      Math.abs(off) > 0.4 ? [0, spinSpeed * Math.sign(off)] : [12, (4 / 3) * spinSpeed * off];
    if (distanceBetween(twin, goal) < 5) [goal, restsUntil] = [undefined, now + 2];
    rig.drive('R', ...(goal ? [forward - turning, forward + turning] : [0, 0]));
  });
  await clock.advance(seconds);
  cancel();
  rig.drive('R', 0);
  return misses;
}

export const shareWithin = (misses, distance, angle) =>
  misses.filter((miss) => miss.distance <= distance && miss.angle <= angle).length / misses.length;

export const shareAsClaimed = (misses) =>
  misses.filter(({ distance, angle, claimed }) => distance <= claimed.distance && angle <= claimed.angle)
    .length / misses.length;
