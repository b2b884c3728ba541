import assert from 'node:assert/strict';
import { Calibration } from '../../src/tracking/calibration.js';
import { cameraOver, HD, pixelsOf, planOf, worstMiss } from './set-ups.js';

/** A table under a camera. `laid` shifts markers by id, and `hidden` covers them. */
function setUp(plan = planOf()) {
  const calibration = new Calibration(HD, 180);
  let time = 0;
  const table = {
    calibration,
    camera: cameraOver(plan),
    laid: {},
    hidden: [],
    watch(seconds) {
      for (const end = time + seconds; time < end - 1e-9; time += 0.1) {
        const seen = plan.table.filter(({ id }) => !table.hidden.includes(id));
        calibration.observe(
          new Map(seen.map((marker) => [marker, pixelsOf(table.camera, marker, table.laid[marker.id])])),
          time,
        );
      }
    },
    bump: () => (table.camera = cameraOver(plan, { tilt: 17, roll: 4 })),
    /** Lays each of these markers where the one with the other id belongs. */
    exchange(places) {
      for (const [id, place] of Object.entries(places)) {
        const [from, to] = [plan.table[id].centre, plan.table[place].centre];
        table.laid[id] = { x: to.x - from.x, y: to.y - from.y };
      }
    },
    miss: () => worstMiss(calibration.fit.camera, (spot, height) => table.camera.project(spot, height), plan),
    problems: () =>
      calibration.problems.map(({ code, marker }) => (marker === null ? code : `${code} ${marker}`)),
  };
  return table;
}

describe('the calibration', () => {
  it('fits once it has seen four markers, even one after another, and keeps the fit while they are covered', () => {
    const table = setUp();
    table.hidden = [3];
    table.watch(1);
    assert.equal(table.calibration.fit, undefined);
    table.hidden = [0, 1];
    table.watch(0.1);
    assert.ok(table.miss() < 0.1);
    table.hidden = [0, 1, 2, 3];
    table.watch(60);
    assert.ok(table.miss() < 0.1);
    assert.deepEqual(table.problems(), []);
  });

  for (const hidden of [[], [2]]) {
    it(`gives no pose from the frame in which the camera is bumped, and fits again from ${4 - hidden.length} markers`, () => {
      const table = setUp();
      table.watch(5);
      table.bump();
      table.hidden = hidden;
      table.watch(0.1);
      assert.equal(table.calibration.fit, undefined);
      assert.deepEqual(table.problems(), ['bumped']);
      table.watch(0.2);
      assert.ok(table.miss() < 0.1);
      table.hidden = [];
      table.watch(3);
      assert.ok(table.miss() < 0.1);
      assert.deepEqual(table.problems(), []);
    });
  }

  it('notices a bump from a single marker, and waits for enough of them', () => {
    const table = setUp();
    table.watch(5);
    table.hidden = [0, 1, 2];
    table.bump();
    table.watch(3);
    table.hidden = [0, 1, 2, 3];
    table.watch(3);
    assert.deepEqual(table.problems(), ['bumped']);
    table.hidden = [];
    table.watch(0.3);
    assert.ok(table.miss() < 0.1);
  });

  it('follows a camera that sags slowly', () => {
    const plan = planOf();
    const table = setUp(plan);
    for (let tilt = 15; tilt < 17; tilt += 0.01) {
      table.camera = cameraOver(plan, { tilt, roll: tilt - 13 });
      table.watch(1);
      assert.ok(table.miss() < 0.5, `${table.miss()} cm at ${tilt}`);
    }
  });

  it('keeps the fit when a robot shoves a marker, and says so until it is put back', () => {
    const table = setUp();
    table.watch(5);
    table.laid[1] = { x: -2, angle: 0.2 };
    table.watch(3);
    assert.deepEqual(table.problems(), ['moved 1']);
    assert.match(table.calibration.problems[0].message, /lower right.*x = 190 cm, y = 10 cm/);
    table.hidden = [0, 2, 3];
    table.watch(3);
    assert.ok(table.miss() < 0.1);
    [table.laid, table.hidden] = [{}, []];
    table.watch(3);
    assert.deepEqual(table.problems(), []);
  });

  it('warns of a marker that was laid 3 cm off, and takes its correction', () => {
    const table = setUp();
    table.laid[2] = { y: 3 };
    table.watch(5);
    assert.deepEqual(table.problems(), ['poor-fit']);
    table.laid = {};
    table.watch(2);
    assert.deepEqual(table.problems(), []);
    assert.ok(table.miss() < 0.1);
  });

  it('tracks nothing on a table of another size', () => {
    const table = setUp();
    table.laid = { 1: { x: -40 }, 2: { x: -40 } };
    table.watch(2);
    assert.equal(table.calibration.fit, undefined);
    assert.deepEqual(table.problems(), ['poor-fit']);
  });

  for (const [mistake, places] of Object.entries({
    'two neighbours exchanged': { 2: 3, 3: 2 },
    'laid clockwise': { 1: 3, 3: 1 },
    'begun at the wrong corner': { 0: 1, 1: 2, 2: 3, 3: 0 },
  })) {
    it(`names the markers in the wrong corners: ${mistake}`, () => {
      const table = setUp();
      table.exchange(places);
      table.watch(1);
      assert.equal(table.calibration.fit, undefined);
      const told = table.calibration.problems.map(({ marker, message }) => [
        marker,
        Number(/where marker (\d)/.exec(message)?.[1]),
      ]);
      assert.deepEqual(Object.fromEntries(told), places);
      table.laid = {};
      table.watch(1);
      assert.ok(table.miss() < 0.1);
    });
  }
});
