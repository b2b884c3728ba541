import assert from 'node:assert/strict';
import { Gap, measureGap, measureGapToWall } from '../../src/geometry/gap.js';
import { distanceBetween } from '../../src/geometry/pose.js';
import { Figure } from '../../src/geometry/shape.js';
import { fasterWheel } from '../../src/geometry/wheels.js';
import { Random } from '../../src/support/random.js';
import { startRig } from './rig.js';
import { box, epuck, thymio } from './worlds.js';

const ACTIONS = 40;
/** Seconds after a fault by which the link must work again: a second of silence, a retry and a connect. */
const RECOVERY = 4;
/** Seconds for a Thymio's own switch to stop it. */
const DEAD_MAN = 0.7;

/**
 * One seeded run of random commands and faults on the real robot R, while the real robot B spins elsewhere.
 * Throws, naming the rule of the design that was broken.
 */
export async function runWithFaults(seed) {
  const random = new Random(seed);
  const pick = (items) => items[Math.floor(random.uniform(0, items.length))];
  const isThymio = seed % 2 === 1;
  const delay = pick([0.002, 0.01, 0.03]);
  const elements = [
    (isThymio ? thymio : epuck)('R', 30, 30, random.uniform(0, 360)),
    box(50, 0, 2, 45),
    // An emulated e-puck runs no VM, and so takes far less time.
    (seed % 8 < 2 ? thymio : epuck)('B', 500, 30),
  ];
  const real = { R: { delay, speedNoise: 0, firmware: pick([7, 11, 14]), model: pick([1, 2]) }, B: {} };
  const rig = await startRig(elements, { real, arena: { width: 600, height: 60 } });
  const { bridge, clock } = rig;
  const [cable, emulator] = [rig.cables.R, rig.emulators.R];
  const story = [];
  const check = (holds, rule) =>
    assert.ok(
      holds,
      `Seed ${seed} broke rule ${rule} at ${clock.now().toFixed(2)} s after: ${story.slice(-6).join(', ')}`,
    );

  let troubledUntil = 0;
  /** Since when R has had no valid command, if it has none. */
  let uncommandedSince = 0;
  const isCalm = () => clock.now() > troubledUntil;
  const trouble = (seconds) => (troubledUntil = Math.max(troubledUntil, clock.now() + seconds + RECOVERY));
  const revoke = () => (uncommandedSince ??= clock.now());
  rig.fleet.devices[0].on('offline', revoke).on('halted', revoke);
  rig.drive('B', -3, 3);
  let bystanderSpinsFrom = clock.now() + 0.05;

  function depthInWalls() {
    const [figure, gap] = [new Figure(rig.twin('R').shape, rig.truePose('R')), new Gap()];
    const depths = bridge.arena.walls.map((wall) => (measureGapToWall(figure, wall, 0, gap) ? -gap.size : 0));
    return Math.max(...depths, measureGap(figure, bridge.arena.passiveBodies.get(3), 0, gap) ? -gap.size : 0);
  }

  clock.every(0.01, () => {
    const now = clock.now();
    const moving = fasterWheel(emulator.chassis.targets) > 0;
    const grace = isCalm() ? 3 * delay + 0.02 : isThymio ? DEAD_MAN + delay : Infinity;
    if (uncommandedSince !== undefined) check(!moving || now - uncommandedSince <= grace, '3 (an old speed)');
    if (isCalm()) check(depthInWalls() <= 1.5, '2 (into a wall)');
    if (now > bystanderSpinsFrom) check(rig.targets('B')[1] > 2.9, '5 (the other robot)');
  });

  async function command() {
    const speeds = [random.uniform(-8, 20), random.uniform(-8, 20)];
    if (!bridge.stopped && rig.state('R').device.state === 'online') uncommandedSince = undefined;
    rig.drive('R', ...speeds);
    const { sent } = rig.state('R').device;
    const untilArrival = (isThymio ? 1 : 3) * delay + 0.0005;
    const arrives = clock.advance(untilArrival).then(() => rig.targets('R'));
    const isFree = isCalm() && rig.state('R').limit === null;
    const targets = await arrives;
    if (isFree && rig.state('R').limit === null) {
      // An e-puck's timer can only make some speeds, and those of the e-puck 1 lie up to a tenth apart.
      const isSent = (target, wheel) =>
        Math.abs(target - sent[wheel]) < 0.1 + (isThymio ? 0 : Math.abs(target) / 10);
      check(targets.every(isSent), '4 (a late command)');
    }
  }

  /** Waits for calm, compares twin and truth at rest, and then puts the robot back as a person would. */
  async function takeStock() {
    rig.drive('R', 0);
    revoke();
    await clock.advance(Math.max(1, troubledUntil - clock.now() - 0.1));
    const { state, poseUncertain } = rig.state('R').device;
    check(state === 'online', '5 (no recovery)');
    const miss = distanceBetween(rig.twin('R'), rig.truePose('R'));
    check(poseUncertain || miss < 2.5, `1 (the twin is ${miss.toFixed(1)} cm off)`);
    emulator.chassis.pose = { x: 30, y: 30, angle: random.uniform(0, 7) };
    bridge.placeRobot('R', emulator.chassis.pose, 0);
  }

  const garbage = () => Uint8Array.from({ length: random.uniform(1, 40) }, () => random.uniform(0, 256));
  const faults = {
    async unplug() {
      const seconds = random.uniform(0.05, 3);
      trouble(seconds);
      cable.unplug();
      await clock.advance(seconds);
      cable.plugIn();
    },
    async restart() {
      trouble(0);
      cable.unplug();
      emulator.reboot();
      cable.plugIn();
    },
    async garbage() {
      trouble(0);
      cable.inject(garbage());
    },
    async halfFrame() {
      trouble(0.1);
      cable.tamper = (bytes, direction) =>
        direction === 'toHost' ? bytes.subarray(0, bytes.length / 2) : bytes;
      await clock.advance(0.1);
      cable.tamper = (bytes) => bytes;
    },
    async stall() {
      const seconds = random.uniform(0.05, 2);
      trouble(seconds);
      cable.stall(seconds);
      await clock.advance(random.uniform(0, seconds));
    },
  };
  const others = {
    async clientDies() {
      bridge.release('R');
      revoke();
    },
    async stopAndResume() {
      bystanderSpinsFrom = Infinity;
      bridge.stop();
      revoke();
      await command();
      await clock.advance(random.uniform(0.05, 1));
      bridge.resume();
      await clock.advance(0.2);
      check(rig.targets('B')[1] === 0, '3 (a speed came back at resume)');
      rig.drive('B', -3, 3);
      bystanderSpinsFrom = clock.now() + 0.05;
    },
  };

  for (let count = 0; count < ACTIONS; count++) {
    const [name, action] = random.chance(0.65)
      ? ['command', command]
      : pick(Object.entries({ ...faults, ...others }));
    story.push(name);
    await action();
    await clock.advance(random.uniform(0.02, 1));
    if (!(name in faults)) continue;
    if (random.chance(0.5)) await command();
    await clock.advance(random.uniform(0, 1));
    await takeStock();
  }
  await takeStock();
  check(rig.state('B').device.reconnects === 0, '5 (the other link)');
}
