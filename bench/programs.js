// What Aseba programs cost: bouts between two of them beside the same arena with none, and thirty endless loops.
import { compile } from '../dist/aseba/compiler/compile.js';
import { Session } from '../dist/session/session.js';
import { loadWorld, parseWorld } from '../dist/world/load.js';

const BOUTS = Number(process.argv[2] ?? 100);
const log = { error: console.error, warn: console.error, info() {}, debug() {} };
const SUMO = `var turn[1]
onevent prox
if prox.ground.delta[0] < 400 or prox.ground.delta[1] < 400 then
  call math.rand(turn)
  motor.left.target = -300
  motor.right.target = turn[0] / 200 - 200
  timer.period[0] = 800
elseif timer.period[0] == 0 then
  motor.left.target = 300 + (prox.horizontal[4] - prox.horizontal[0]) / 20
  motor.right.target = 300 + (prox.horizontal[0] - prox.horizontal[4]) / 20
end
onevent timer0
timer.period[0] = 0`;

function open(world, source) {
  const session = new Session(world, { log, lockstep: true });
  if (source) for (const target of session.aseba.all) target.load(compile(source, target.description));
  session.programs.startAll();
  return session;
}

function cpuSeconds(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function bouts(source) {
  const session = open(loadWorld('sumo.json').world, source);
  const controller = { label: 'the benchmark', kind: 'console' };
  const leases = source ? [] : session.bridge.robots.map((robot) => robot.take(controller));
  return cpuSeconds(() => {
    for (let seed = 1; seed <= BOUTS; seed++) {
      session.bridge.restart(seed);
      for (const lease of leases) lease.setSpeed({ left: 8, right: 10 });
      session.advance(60);
    }
  });
}

function millisecondsPerStep(source) {
  const robots = Array.from({ length: 30 }, (_, k) => ({
    type: 'thymio2',
    name: `T${k}`,
    x: 20 + 30 * k,
    y: 50,
  }));
  const text = JSON.stringify([{ type: 'world', width: 1000, height: 100, color: 'white' }, ...robots]);
  const session = open(parseWorld(text, 'row.json').world, source);
  session.advance(1);
  return cpuSeconds(() => session.advance(10));
}

const [bare, programmed] = [bouts(undefined), bouts(SUMO)].map((seconds) => (seconds * 1000) / BOUTS);
console.log(
  `1,000 bouts of 60 s: ${programmed.toFixed(1)} s of CPU, ${(programmed / bare).toFixed(1)} times the arena alone`,
);
for (const [name, body] of [
  ['arithmetic', 'n[0] = 3 * n[0] + 1'],
  ['natives', 'call math.add(n, n, n)'],
  ['LEDs', 'n[0]++\ncall leds.top(n[0] % 32, 0, 0)'],
]) {
  const milliseconds = millisecondsPerStep(`var n[1]\nvar on = 1\nwhile on == 1 do\n${body}\nend`);
  console.log(`30 endless loops of ${name}: ${milliseconds.toFixed(2)} ms of each 10 ms`);
}
