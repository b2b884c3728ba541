// Python programs in the sandbox: their share of a step, a timed move, and their memory over a day.
import { openSession } from '../dist/index.js';
import { verdict } from './daemon.js';

const ROBOTS = 30;
const PITCH = 40;
const STEP = 0.01;
const HOUR = 3600;

const controller = (seconds) => `import robot
while True:
    if max(robot.proximity()[:5]) > 2000:
        robot.drive(-5, 5)
    else:
        robot.drive(10, 10)
    robot.wait(${seconds})`;
const LOADS = {
  'controllers at 10 Hz': controller(0.1),
  'controllers at 100 Hz': controller(0.01),
  'controllers in Thymio’s dialect': `@onevent
def prox():
    global motor_left_target, motor_right_target
    motor_left_target, motor_right_target = 300 - prox_horizontal[2] // 5, 300`,
  'endless loops': 'while True: pass',
  'endless loops of arithmetic': 'x = 0\nwhile True: x = (x + 1.5) % 7',
  'endless loops of errors': 'while True:\n  try: 1 / 0\n  except: pass',
  'endless loops of output': 'while True: print("hello", 1)',
  'endless loops of sensing': 'import robot\nwhile True: robot.drive(robot.distances()[2], 9)',
  'endless loops of allocation': 'while True: x = [0] * 5000',
};
const ASEBA_LOOP = 'var x while x == 0 do x = 0 end';

async function openWith(count, program, options = {}) {
  const columns = Math.ceil(Math.sqrt(count));
  const robots = Array.from({ length: count }, (_, index) => ({
    type: 'thymio2',
    name: `R${index}`,
    x: PITCH * (0.5 + (index % columns)),
    y: PITCH * (0.5 + Math.floor(index / columns)),
  }));
  const world = [
    { type: 'world', width: PITCH * columns, height: PITCH * columns, color: 'white' },
    ...robots,
  ];
  const session = await openSession({ world, log: () => undefined, ...options });
  for (const robot of session.robots) await robot.loadProgram(program);
  return session;
}

const python = (source) => ({ source, language: 'python' });

/** Of processor time, for the whole step, with the arena's share. */
async function millisecondsOfStep(program) {
  const session = await openWith(ROBOTS, program);
  await session.step(5);
  const before = process.cpuUsage();
  await session.step(1000 * STEP);
  const { user, system } = process.cpuUsage(before);
  await session.close();
  return (user + system) / 1e6;
}

async function steps() {
  const peer = await millisecondsOfStep({ source: ASEBA_LOOP });
  console.log(`${ROBOTS} endless loops in Aseba: ${peer.toFixed(2)} ms a step`);
  for (const [title, source] of Object.entries(LOADS)) {
    const taken = await millisecondsOfStep(python(source));
    const ratio = `${(taken / peer).toFixed(1)} times Aseba’s`;
    console.log(`${ROBOTS} ${title}: ${taken.toFixed(2)} ms, ${ratio} (under 3 ms: ${verdict(taken < 3)})`);
  }
}

async function day() {
  const source = `${controller(0.1)}\n    hours = robot.time() / 3600\n    print([hours, str(hours)])`;
  const session = await openWith(1, python(source));
  const megabytes = [];
  for (let hour = 0; hour < 24; hour++) {
    await session.step(HOUR);
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    megabytes.push((heapUsed + external) / 2 ** 20);
  }
  const hours = session.robots[0].variable('hours');
  const [first, last] = [megabytes[0], megabytes.at(-1)];
  const isFlat = hours > 23.99 && last < first + 1;
  console.log(
    `A day: ${first.toFixed(1)} MB after 1 h, ${last.toFixed(1)} MB after ${hours.toFixed(0)} h (flat: ${verdict(isFlat)})`,
  );
  await session.close();
}

async function timedMove() {
  const program = python('import robot\nrobot.drive(10, 10)\nrobot.wait(2)');
  for (const type of ['thymio2', 'epuck'])
    for (const devices of [[], ['A=emulated']]) {
      const world = [
        { type: 'world', width: 100, height: 100, color: 'white' },
        { type, name: 'A', x: 30, y: 50 },
      ];
      const session = await openSession({ world, devices, lockstep: true, log: () => undefined });
      await session.robot('A').loadProgram(program);
      await session.step(3);
      const error = 10 * Math.abs(session.robot('A').sensors().pos[0] - 50);
      const robot = `${devices.length > 0 ? 'an emulated' : 'a virtual'} ${type}`;
      console.log(`20 cm by time, on ${robot}: ${error.toFixed(1)} mm off (2 mm: ${verdict(error <= 2)})`);
      await session.close();
    }
}

const PARTS = { steps, move: timedMove, day };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
