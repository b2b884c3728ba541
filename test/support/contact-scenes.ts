// The same scene, once with a virtual robot A and once with an emulated one.
import { Gap, measureGap, measureGapToWall } from '../../src/geometry/gap.js';
import { distanceBetween, toDegrees, wrapAngle } from '../../src/geometry/pose.js';
import { Figure } from '../../src/geometry/shape.js';
import { findProfile } from '../../src/devices/address.js';
import { startRig } from './rig.js';
import { box, epuck, thymio } from './worlds.js';

export const KINDS = {
  Thymio: { robot: thymio, profile: 'thymio2', radio: { delay: 0.02, query: '?profile=thymio2-wireless' } },
  'e-puck': { robot: epuck, profile: 'epuck', radio: { delay: 0.03 } },
};
export const CABLE = { delay: 0.002 };

const puck = (x, y, mass) => ({ type: 'cylinder', x, y, radius: 4, height: 5, mass, color: 'white' });
const facing = (robot, name, degrees, distance, aside = 0) => {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return robot(name, 100 + distance * cos - aside * sin, 100 + distance * sin + aside * cos, degrees + 180);
};
const [GO, STAND] = [
  [10, 10],
  [0, 0],
];

/** Each gives the elements, and the wheel speeds by robot, for a function that makes a robot of the kind. */
export const SCENES = {
  'a free arc': (robot) => [[robot('A', 100, 100)], { A: [8, 10] }],
  ...Object.fromEntries(
    [10, 30, 45, 60, 75, 90].map((slant) => [
      `a wall at ${slant}°`,
      (robot) => [[robot('A', 50, slant < 20 ? 190 : 180, slant)], { A: GO }],
    ]),
  ),
  // At 30° a Thymio's tail corner points straight at the wall, and the least difference decides which way it turns.
  ...Object.fromEntries(
    [15, 50].map((slant) => [
      `backing into a wall at ${slant}°`,
      (robot) => [[robot('A', 50, 188, 180 + slant)], { A: [-10, -10] }],
    ]),
  ),
  'curving into a wall': (robot) => [[robot('A', 50, 188, 10)], { A: [9, 11] }],
  'a wall of three boxes': (robot) => [
    [robot('A', 50, 90, 30), box(40, 100, 35, 2), box(75, 100, 10, 2), box(85, 100, 40, 2)],
    { A: GO },
  ],
  'a corner': (robot) => [[robot('A', 170, 186, 30)], { A: GO }],
  'a funnel': (robot) => [
    [robot('A', 100, 103), box(100, 112, 60, 2, -1, -15), box(100, 86, 60, 2, -1, 15)],
    { A: GO },
  ],
  'a pillar, off centre': (robot) => [[robot('A', 100, 100), puck(125, 104, -1)], { A: GO }],
  'a light box': (robot) => [[robot('A', 100, 100), box(115, 90, 10, 20, 50)], { A: GO }],
  'a heavy box': (robot) => [[robot('A', 100, 100), box(112, 80, 10, 40, 50_000)], { A: GO }],
  'a cylinder, off centre': (robot) => [[robot('A', 100, 100), puck(120, 103, 100)], { A: GO }],
  'a row of boxes against a wall': (robot) => [
    [robot('A', 150, 100), ...[162, 171, 180].map((x) => box(x, 90, 6, 20, 20))],
    { A: GO },
  ],
  ...Object.fromEntries(
    [0, 30, 60, 90, 135, 180].map((bearing) => [
      `rammed from ${bearing}°`,
      (robot) => [[robot('A', 100, 100), facing(robot, 'B', bearing, 25)], { A: STAND, B: GO }],
    ]),
  ),
  'ramming from behind': (robot) => [[robot('A', 75, 100), robot('B', 100, 100)], { A: GO, B: STAND }],
  'ramming from the side': (robot) => [[robot('A', 75, 100), robot('B', 100, 100, 90)], { A: GO, B: STAND }],
  'head-on against a weaker one': (robot) => [
    [robot('A', 100, 100), facing(robot, 'B', 0, 30)],
    { A: GO, B: [4, 4] },
  ],
  'head-on, 4 cm off centre': (robot) => [
    [robot('A', 100, 100), facing(robot, 'B', 0, 30, 4)],
    { A: GO, B: GO },
  ],
  'converging at 30°': (robot) => [[robot('A', 60, 90, 15), robot('B', 60, 110, -15)], { A: GO, B: GO }],
  'in the middle of a queue': (robot) => [
    [robot('B', 80, 100), robot('A', 100, 100), robot('C', 115, 100)],
    { A: [3, 3], B: [12, 12], C: STAND },
  ],
};

async function play([elements, speeds], { profile }, model, link) {
  // Under the realistic model, every virtual robot has the wheels of the emulated one.
  const profiles = new Map(Object.keys(speeds).map((name) => [name, findProfile(profile, '.')]));
  const rig = await startRig(elements, { real: link ? { A: link } : {}, contacts: 'grip', model, profiles });
  const { arena } = rig.bridge;
  const [figure, gap] = [new Figure(rig.twin('A').shape), new Gap()];
  const poseNow = () => (link ? rig.truePose('A') : rig.twin('A').pose);
  let deepest = 0;
  rig.clock.every(0.01, () => {
    figure.moveTo(poseNow());
    for (const wall of arena.walls) if (measureGapToWall(figure, wall, -deepest, gap)) deepest = -gap.size;
    for (const body of arena.bodies)
      if (body.mobility === 'fixed' && measureGap(figure, body, -deepest, gap)) deepest = -gap.size;
  });
  for (const [name, wheels] of Object.entries(speeds)) rig.drive(name, ...wheels);
  await rig.clock.advance(5);
  return { pose: poseNow(), deepest };
}

/** How far apart A ends after 5 s, in centimetres and degrees, and how deep the real one got into a wall. */
export async function compare(scene, kind, model, link) {
  const virtual = await play(scene(kind.robot), kind, model);
  const real = await play(scene(kind.robot), kind, model, link);
  return {
    distance: distanceBetween(virtual.pose, real.pose),
    angle: toDegrees(Math.abs(wrapAngle(virtual.pose.angle - real.pose.angle))),
    deepest: real.deepest,
    poses: [virtual.pose, real.pose],
  };
}
