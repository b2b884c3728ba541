import assert from 'node:assert/strict';
import { distanceBetween, wrapAngle } from '../../src/geometry/pose.js';
import { EmulatedCamera } from '../../src/tracking/emulated-camera.js';
import { FilmPoses } from '../../src/tracking/film-poses.js';
import { Tracker } from '../../src/tracking/tracker.js';
import { thymio } from '../support/worlds.js';
import { cameraOver, planOf } from './set-ups.js';

const SIZE = { width: 640, height: 480 };
const PLAN = planOf([thymio('R', 50, 40)], { width: 100, height: 80 });
const [MARKER] = PLAN.carried;
const HERE = { x: 40, y: 30, angle: 2 };
const THERE = { x: 70, y: 55, angle: -1 };
const lens = new EmulatedCamera(cameraOver(PLAN, { height: 100, size: SIZE }), PLAN);

const robotAt = (pose, marker = MARKER) => ({ pose, height: marker.height, marker });

function setUp(marker = MARKER) {
  const tracker = new Tracker(
    { plan: { ...PLAN, carried: [marker] }, cameraHeight: 100, searchInterval: 0.2 },
    SIZE,
  );
  let time = 0;
  /** The findings of the last of these frames, which are 0.1 s apart. */
  return (frames, subjects, { through = lens, develop = (picture) => picture, twin } = {}) => {
    const picture = develop(through.shoot(subjects));
    const all = Array.from({ length: frames }, () =>
      tracker.track(picture, (time += 0.1), new Map([[10, twin]])),
    );
    return all.at(-1);
  };
}

function assertAt({ sightings }, pose) {
  assert.equal(sightings.length, 1);
  assert.ok(distanceBetween(sightings[0].pose, pose) < 0.1, JSON.stringify(sightings));
  assert.ok(Math.abs(wrapAngle(sightings[0].pose.angle - pose.angle)) < 0.01);
}

const codesOf = ({ problems }) => problems.map(({ code, marker }) => `${code} ${marker}`);

describe('the tracker', () => {
  it('gives a pose from the first frame, and finds no fault', () => {
    const show = setUp();
    assertAt(show(1, [robotAt(HERE)]), HERE);
    assert.deepEqual(show(30, [robotAt(HERE)]).problems, []);
  });

  it('reads a dim picture, and calls one too dark that it cannot read', () => {
    const dimmed = (brightest) => ({
      develop: (picture) => ({ ...picture, data: picture.data.map((level) => (level * brightest) / 255) }),
    });
    assertAt(setUp()(1, [robotAt(HERE)], dimmed(33)), HERE);
    for (const brightest of [30, 27, 24, 20, 15, 5]) {
      const findings = setUp()(13, [robotAt(HERE)], dimmed(brightest));
      assert.deepEqual(codesOf(findings), findings.sightings.length > 0 ? [] : ['dark null'], `${brightest}`);
    }
    const film = new FilmPoses(PLAN, 100);
    film.add(dimmed(5).develop(lens.shoot([])), 0);
    assert.match(
      film.remarks().join(),
      /^The picture is too dark[^,]*, lengthen the exposure, or uncover the lens\.$/,
    );
  });

  it('follows a mirrored picture, and goes on when that setting is switched off', () => {
    const show = setUp();
    const develop = ({ width, height, data }) => {
      const mirrored = data.map((_, at) => data[at + width - 1 - 2 * (at % width)]);
      return { width, height, data: mirrored };
    };
    assertAt(show(1, [robotAt(HERE)], { develop }), HERE);
    assertAt(show(3, [robotAt(THERE)], { develop }), THERE);
    assertAt(show(1, [robotAt(HERE)]), HERE);
  });

  it('gives the axle’s pose for a marker that is off its middle and turned', () => {
    const marker = { ...MARKER, offset: { x: 3, y: -1, angle: Math.PI / 2 } };
    assertAt(setUp(marker)(1, [robotAt(HERE, marker)]), HERE);
  });

  it('reports a covered marker after a second, and finds it elsewhere within 0.3 s', () => {
    const show = setUp();
    show(3, [robotAt(HERE)]);
    assert.deepEqual(show(5, []).problems, []);
    assert.match(
      show(10, []).problems[0].message,
      /^Marker 10 \(on "R"\) is not seen, so its twin goes by its wheels/,
    );
    assertAt(show(3, [robotAt(THERE)]), THERE);
  });

  it('finds a marker where its twin has driven to, without waiting for a search', () => {
    const show = setUp();
    show(1, [robotAt(HERE)]);
    assertAt(show(1, [robotAt(THERE)], { twin: { ...THERE, x: 72 } }), THERE);
  });

  it('reports a spare print, and never takes it for the robot', () => {
    const show = setUp();
    show(3, [robotAt(HERE)]);
    const both = show(25, [robotAt(HERE), robotAt(THERE)]);
    assertAt(both, HERE);
    assert.deepEqual(codesOf(both), ['seen-twice 10']);
    assert.deepEqual(show(8, [robotAt(THERE)]).sightings, []);
    assert.deepEqual(show(25, [robotAt(HERE)]).problems, []);
  });

  it('chooses neither of two prints that are there from the start, until one is taken away', () => {
    const show = setUp();
    const both = show(15, [robotAt(HERE), robotAt(THERE)]);
    assert.deepEqual([both.sightings, codesOf(both)], [[], ['seen-twice 10']]);
    assertAt(show(3, [robotAt(THERE)]), THERE);
  });

  it('gives no wrong pose when the camera is knocked far aside', () => {
    const show = setUp();
    show(10, [robotAt(HERE)]);
    const through = new EmulatedCamera(cameraOver(PLAN, { height: 100, size: SIZE, roll: 14 }), PLAN);
    assert.deepEqual(show(1, [robotAt(HERE)], { through }).sightings, []);
    assertAt(show(5, [robotAt(HERE)], { through }), HERE);
  });

  it('says that a marker is too small, even one that it cannot read', () => {
    const marker = { ...MARKER, size: 1.5 };
    const findings = setUp(marker)(15, [robotAt(HERE, marker)], { twin: HERE });
    assert.deepEqual(codesOf(findings), ['missing 10', 'too-small 10']);
  });

  it('says that a marker was printed at the wrong size', () => {
    const { problems } = setUp()(30, [robotAt(HERE, { ...MARKER, size: 5.5 })]);
    assert.match(problems[0].message, /seems 5\.\d cm wide, but should be 7 cm/);
  });

  it('says that a marker is blurred', () => {
    const smear = (data, step) =>
      data.map((_, at) => [-2, -1, 0, 1, 2].reduce((sum, n) => sum + (data[at + n * step] ?? 0), 0) / 5);
    const develop = ({ data }) => ({ ...SIZE, data: [1, 1, SIZE.width, SIZE.width].reduce(smear, data) });
    assert.ok(codesOf(setUp()(5, [robotAt(HERE)], { develop })).includes('blurred 10'));
  });
});

describe('the poses of a film', () => {
  const cover = { pose: { x: 10, y: 10, angle: 0 }, height: 1, shape: { kind: 'disc', radius: 8 } };

  it('include the frames before the last table marker was uncovered', () => {
    const film = new FilmPoses(PLAN, 100);
    assert.deepEqual(film.add(lens.shoot([robotAt(HERE), cover]), 0), []);
    assert.match(film.remarks().join(), /Table marker 0 \(lower left\) is not seen/);
    const [first, second] = film.add(lens.shoot([robotAt(THERE)]), 0.5);
    assert.deepEqual([first.frame, second.frame, second.time], [0, 1, 0.5]);
    assertAt({ sightings: [first] }, HERE);
    assert.deepEqual(film.remarks(), []);
  });
});
