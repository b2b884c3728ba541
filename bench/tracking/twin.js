import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseDeviceSpec } from '../../dist/devices/address.js';
import { systemLinks } from '../../dist/devices/system-links.js';
import { openCamera } from '../../dist/tracking/overhead/setup.js';
import { Session } from '../../dist/session/session.js';
import { distanceBetween, toRadians, wrapAngle } from '../../src/geometry/pose.js';
import { rectangle } from '../../src/geometry/shape.js';
import { Random } from '../../src/support/random.js';
import { OVERHEAD_CAMERA, percentile, serveOverheadCamera, TABLE } from '../../test/peers/overhead-camera.js';
import { hangCamera } from '../../test/session/camera-rig.js';
import { recordingLog, startRig } from '../../test/support/rig.js';
import { thymio, worldOf } from '../../test/support/worlds.js';
import { verdict } from '../daemon.js';

const ROBOT = thymio('R', 60, 60);
/** On average the wheels go 5% less far than they count, by an amount that varies, and one is 2% larger. */
const WHEEL_ERRORS = { slip: 0.05, mismatch: 0.02 };
const [RATE, DELAY, HEIGHT] = [15, 0.1, 180];
const TARGETS = { driving: [1, 3], 'at rest': [0.3, 1] };

/** Spins at 73°/s to a random goal, drives there at 12 cm/s, and rests. Notes the twin's error every 20 ms. */
function roam({ bridge, clock }, chassis) {
  const random = new Random(1);
  const lease = bridge.take('R', { label: 'bench', kind: 'console' });
  const errors = { driving: [[], []], 'at rest': [[], []] };
  let [goal, restsUntil, movedAt] = [undefined, clock.now() + 2, -Infinity];
  const measuresFrom = restsUntil;
  (function steer() {
    if (!lease.held) return;
    clock.after(0.02, steer);
    const [twin, now] = [bridge.robot('R').body, clock.now()];
    if (chassis.speeds.left !== 0 || chassis.speeds.right !== 0) movedAt = now;
    const error = [
      distanceBetween(twin, chassis.pose),
      Math.abs(wrapAngle(twin.angle - chassis.pose.angle)) / toRadians(1),
    ];
    if (now >= measuresFrom)
      errors[now - movedAt > 0.5 ? 'at rest' : 'driving'].forEach((list, index) => list.push(error[index]));
    if (now < restsUntil) return;

    goal ??= { x: random.uniform(30, 170), y: random.uniform(30, 90) };
    const off = wrapAngle(Math.atan2(goal.y - twin.y, goal.x - twin.x) - twin.angle);
    const [forward, turning] = Math.abs(off) > 0.4 ? [0, 6 * Math.sign(off)] : [12, 8 * off];
    if (distanceBetween(twin, goal) < 5) [goal, restsUntil] = [undefined, now + 3];
    lease.setSpeed(goal ? { left: forward - turning, right: forward + turning } : { left: 0, right: 0 });
  })();
  return errors;
}

function report(title, errors, { delay }) {
  console.log(
    `${title}; the camera's delay of ${1000 * DELAY} ms was estimated as ${Math.round(1000 * delay)} ms`,
  );
  for (const [phase, [centimetres, degrees]] of Object.entries(TARGETS)) {
    const [distances, angles] = errors[phase];
    const share =
      distances.filter((distance, at) => distance <= centimetres && angles[at] <= degrees).length /
      distances.length;
    const spread = (list) => [0.5, 0.95, 1].map((part) => percentile(list, part).toFixed(2)).join(' / ');
    console.log(
      `  ${phase}: within ${centimetres} cm and ${degrees}° for ${(100 * share).toFixed(1)}% of the time (${verdict(share >= 0.95)}); ` +
        `median / 95% / worst ${spread(distances)} cm, ${spread(angles)}°`,
    );
  }
}

/** In real time, through MJPEG, ffmpeg and the camera's thread. */
export async function measureLive(seconds) {
  const peer = await serveOverheadCamera(['--robot', '10', '--fps', String(RATE), '--delay', String(DELAY)]);
  const log = recordingLog();
  const session = new Session(worldOf([ROBOT], TABLE), {
    log,
    devices: [parseDeviceSpec('R=emulated')],
    links: systemLinks(),
  });
  const camera = openCamera(session, { source: peer.url, height: HEIGHT });
  await session.start();
  const { chassis } = session.devices.emulatorOf('R');
  chassis.setWheelErrors(WHEEL_ERRORS);
  const advance = chassis.advance.bind(chassis);
  chassis.advance = (step) => (advance(step), peer.show(10, chassis.pose));
  while (!camera.state().markers[4].corners) await sleep(100);

  const errors = roam(session, chassis);
  await sleep(1000 * seconds);
  report(`Live for ${seconds} s`, errors, camera.state());
  for (const line of log.lines.filter((line) => !line.startsWith('info'))) console.log(`  ${line}`);
  session.bridge.release('R');
  await session.close();
  await peer.stop();
}

/** Has the independent camera take a frame for each line: the time, and the robot's poses. Gives grey pixels. */
const SHOOT = `
import json, runpy, sys, cv2, numpy
peer = runpy.run_path(sys.argv.pop(1))
cv2.setNumThreads(1)
camera = peer['Camera'](peer['parse_options']())
for line in sys.stdin:
    time, path = json.loads(line)
    jpeg, _ = camera.shoot(time, {10: [tuple(pose) for pose in path]})
    sys.stdout.buffer.write(cv2.imdecode(numpy.frombuffer(jpeg, numpy.uint8), cv2.IMREAD_GRAYSCALE).tobytes())
    sys.stdout.flush()`;

/** It ends with this process, which closes its input. */
function startShooting() {
  const args = ['-c', SHOOT, OVERHEAD_CAMERA, '--serve', '0', '--robot', '10', '--hand'];
  const peer = spawn('/usr/bin/python3', args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const chunks = peer.stdout[Symbol.asyncIterator]();
  return async ([{ pose }], time) => {
    peer.stdin.write(`${JSON.stringify([time, [[pose.x, pose.y, pose.angle]]])}\n`);
    const data = Buffer.alloc(1280 * 720);
    for (let filled = 0; filled < data.length;) filled += (await chunks.next()).value.copy(data, filled);
    return { width: 1280, height: 720, data };
  };
}

/** As the independent camera has it. */
function armAt(time) {
  const pose = { x: TABLE.width * (0.5 + 0.4 * Math.sin((time * Math.PI) / 4)), y: 42, angle: 0 };
  return { pose, height: 15, shape: rectangle(9, 84) };
}

/** In simulated time, with a hand that sweeps over the table every 8 s. */
export async function measureSimulated(seconds, isEmulated) {
  const shoot = isEmulated ? undefined : startShooting();
  const rig = await startRig([ROBOT], { real: { R: { speedNoise: 8 } }, arena: TABLE });
  const { chassis } = rig.emulators.R;
  chassis.setWheelErrors(WHEEL_ERRORS);
  const hung = hangCamera(rig, { delay: DELAY, rate: RATE, height: HEIGHT, shoot });
  hung.extras = (time) => [armAt(time)];
  const errors = roam(rig, chassis);
  const megabytes = [];
  for (let quarter = 0; quarter < 4; quarter++) {
    await hung.film(seconds / 4);
    megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
  }
  report(
    `${seconds / 60} simulated minutes with a sweeping hand, ${isEmulated ? 'emulated' : 'independent'} camera`,
    errors,
    hung.state(),
  );
  console.log(
    `  memory after each quarter, of which the errors kept take up to 3 MB: ${megabytes.join(', ')} MB`,
  );
}
