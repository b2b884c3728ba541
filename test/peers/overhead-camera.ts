import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { distanceBetween, toRadians, wrapAngle } from '../../src/geometry/pose.js';
import { Random } from '../../src/support/random.js';
import { readFilm } from '../../src/tracking/capture/film.js';
import { Detector } from '../../src/tracking/detector/detector.js';
import { FilmPoses } from '../../src/tracking/film-poses.js';
import { regionRound } from '../../src/tracking/picture.js';
import { cornersOf } from '../../src/tracking/square.js';
import { sharedPath } from '../support/shared.js';
import { thymio } from '../support/worlds.js';
import { cameraOver, planOf } from '../tracking/set-ups.js';

// The independent camera, which OpenCV draws, and Debian's apriltag beside our detector.

export const OVERHEAD_CAMERA = sharedPath('peers/overhead-camera');
export const TABLE = { width: 200, height: 120 };
export const HARD_HEIGHT = 160;
const HARD_SCENE = `--tilt 30 --height ${HARD_HEIGHT} --noise 5 --blur 1 --exposure 0.033 --projector 1 --hand`;

export const thymios = (count) =>
  Array.from({ length: count }, (_, k) => thymio(`R${k}`, 25 + 25 * (k % 7), 30 + 25 * Math.floor(k / 7)));
export const robotOptions = (count) => thymios(count).flatMap((_, k) => ['--robot', String(10 + k)]);
export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** Six Thymios on the hard scene, at four frames a second. */
export function filmHardScene(folder, seed, seconds, more = []) {
  const options = `${HARD_SCENE} --fps 4 --seconds ${seconds} --seed ${seed}`.split(' ');
  return filmScene(folder, [...options, ...robotOptions(6), ...more]);
}

export function filmScene(folder, options) {
  const [video, csv] = [join(folder, 'scene.avi'), join(folder, 'truth.csv')];
  execFileSync(OVERHEAD_CAMERA, ['--video', video, '--truth', csv, ...options]);
  const rows = readFileSync(csv, 'utf8').trim().split('\n').slice(1);
  const truth = rows.map((row) => {
    const [frame, time, id, x, y, angle, covered] = row.split(',').map(Number);
    return { frame, time, id, x, y, angle, isCovered: covered > 0 };
  });
  return { video, truth };
}

/** Poses with a frame and an id against the truth: the share of uncovered markers found, and every pose's errors. */
export function score(poses, truth) {
  const find = (list, { frame, id }) => list.find((other) => other.frame === frame && other.id === id);
  const uncovered = truth.filter(({ isCovered }) => !isCovered);
  return {
    found: uncovered.filter((sighting) => find(poses, sighting)).length / uncovered.length,
    centimetres: poses.map((pose) => distanceBetween(pose, find(truth, pose))),
    degrees: poses.map((pose) => Math.abs(wrapAngle(pose.angle - find(truth, pose).angle)) / toRadians(1)),
  };
}

export async function trackFilm(video) {
  const film = new FilmPoses(planOf(thymios(6), TABLE), HARD_HEIGHT);
  const poses = [];
  for await (const { picture, time } of readFilm(video)) poses.push(...film.add(picture, time));
  return poses.map(({ frame, marker, pose }) => ({ frame, id: marker.id, ...pose }));
}

const APRILTAG = `
import json, sys, time, numpy
from apriltag import apriltag
frames = numpy.fromfile(sys.argv[1], numpy.uint8).reshape(-1, 720, 1280)
detector = apriltag('tag36h11', threads=1, decimate=1.0, maxhamming=2)
crops = [numpy.ascontiguousarray(frames[r['frame'], r['top']:r['bottom'], r['left']:r['right']]) for r in json.load(sys.stdin)]
start = time.process_time()
ids = [[tag['id'] for tag in detector.detect(crop)] for crop in crops]
print(json.dumps({'ids': ids, 'seconds': time.process_time() - start}), flush=True)`;

/**
 * Both detectors on the same regions: 1.8 markers and 5 cm wide, round a prediction that is up to 2 cm off.
 * `falseIds` are what ours reads in whole frames that is not on the table.
 */
export async function compareInRegions(folder, { video, truth }) {
  const pictures = [];
  for await (const { picture } of readFilm(video)) pictures.push({ ...picture, data: picture.data.slice() });
  const [camera, random] = [cameraOver(TABLE, { height: HARD_HEIGHT, tilt: 30 }), new Random(1)];
  const regions = truth.map(({ frame, x, y }) => {
    const predicted = { x: x + random.uniform(-2, 2), y: y + random.uniform(-2, 2), angle: 0 };
    const corners = cornersOf(predicted, 1.8 * 7 + 5).map((corner) => camera.project(corner, 5.3));
    return { frame, ...regionRound(corners, 0, camera.size) };
  });
  const shareOf = (wasFound) =>
    truth.filter((sighting, index) => !sighting.isCovered && wasFound(sighting, index)).length /
    truth.filter(({ isCovered }) => !isCovered).length;

  const detector = new Detector();
  const search = () =>
    regions.map((region, index) => detector.findOne(pictures[region.frame], region, truth[index].id));
  const ids = pictures.flatMap((picture) => detector.findAll(picture).map(({ id }) => id));
  search();
  const before = process.cpuUsage();
  const detections = search();
  const { user, system } = process.cpuUsage(before);

  const raw = join(folder, 'frames.raw');
  writeFileSync(raw, Buffer.concat(pictures.map(({ data }) => data)));
  const theirs = JSON.parse(
    execFileSync('/usr/bin/python3', ['-c', APRILTAG, raw], { input: JSON.stringify(regions) }),
  );
  return {
    falseIds: ids.filter((id) => id > 3 && !truth.some((sighting) => sighting.id === id)),
    ours: {
      found: shareOf((_, index) => detections[index]),
      secondsPerFrame: (user + system) / 1e6 / pictures.length,
    },
    apriltag: {
      found: shareOf(({ id }, index) => theirs.ids[index].includes(id)),
      secondsPerFrame: theirs.seconds / pictures.length,
    },
  };
}

/** Streams MJPEG of the poses that it is shown. */
export async function serveOverheadCamera(options) {
  const child = spawn(OVERHEAD_CAMERA, ['--serve', '0', ...options], { stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  return {
    url: line.split(' ')[1],
    child,
    show: (id, { x, y, angle }) => child.stdin.write(`${JSON.stringify({ id, x, y, angle })}\n`),
    stop: () => (child.kill('SIGKILL'), ended),
  };
}
