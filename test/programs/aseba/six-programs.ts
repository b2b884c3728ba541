import assert from 'node:assert/strict';
import { DescriptionCollector, variableSpans } from '../../../src/aseba/description.js';
import { assign, branch, compute, constant, load } from '../../../src/aseba/guard/assembler.js';
import { Fleet } from '../../../src/bridge/fleet.js';
import { parseDeviceSpec } from '../../../src/devices/address.js';
import { systemLinks } from '../../../src/devices/system-links.js';
import { Connector } from '../../../src/devices/connector.js';
import { EmulatedDongle } from '../../../src/devices/thymio/emulator/dongle.js';
import { EmulatedThymio } from '../../../src/devices/thymio/emulator/thymio.js';
import { MemoryCable } from '../../../src/devices/links/memory-cable.js';
import { assertTravel, watch } from '../../devices/thymio/rig.js';
import { startRig } from '../../support/rig.js';
import { program } from '../../support/thymio-bench.js';
import { thymio } from '../../support/worlds.js';

const FIRMWARES = [10, 11, 12, 13, 14, 14];
const CLIENT = { label: 'a test' };

/** It turns away only when it is close, so the arena's limits come into play again and again. */
function startAvoider(target) {
  const send = (type, fields) =>
    target.receive({ type, source: 0, target: target.nodeId, ...fields }, CLIENT);
  const collector = new DescriptionCollector();
  let description;
  target.on('message', (message) => (description ??= collector.add(message)));
  send('getNodeDescription', { version: 5 });
  const at = (name) => variableSpans(description).get(name).address;
  const wheels = (left, right) => [
    assign(at('motor.left.target'), constant(left)),
    assign(at('motor.right.target'), constant(right)),
  ];
  const ahead = compute('add', ...[0, 1, 2, 3, 4].map((sensor) => load(at('prox.horizontal') + sensor)));
  const prox = branch([ahead, 'greater', constant(3500)], wheels(-200, 50), wheels(350, 350));
  send('setBytecode', { start: 0, words: program(description, { prox }) });
  send('run');
}

/** Six obstacle avoiders in one arena, behind one dongle that loses 5% of its messages, in simulated time. */
export async function runSixPrograms(seconds, seed = 1) {
  const { clock, session, bridge, log } = await startRig(
    FIRMWARES.map((_, k) => thymio(`T${k}`, 40 + 60 * (k % 3), k < 3 ? 60 : 140, 65 * k)),
    { noise: true },
  );
  const robots = FIRMWARES.map(
    (firmware, k) => new EmulatedThymio({ firmware, nodeId: 100 + k, seed: seed + k }),
  );
  const dongle = new EmulatedDongle(robots, { loss: 0.05, seed });
  clock.run(dongle);
  const cable = new MemoryCable(dongle, clock, 0.01);
  const connector = new Connector({
    clock,
    openSerial: async () => cable.open(),
    usbIdOf: async () => undefined,
  });
  const specs = robots.map(({ node }, k) => parseDeviceSpec(`T${k}=/dev/dongle?node=${node.id}`));
  await clock.settle(
    new Fleet(bridge, specs, {
      ...systemLinks()(bridge),
      connect: (...attempt) => connector.connect(...attempt),
    }).start(),
  );
  await clock.until(() => bridge.robots.every(({ physical }) => physical?.device.driver));

  const seen = bridge.robots.map(({ physical }) => watch(physical.device.driver));
  session.programs.all.forEach(startAvoider);
  await clock.until(() => robots.every(({ chassis }) => chassis.travel.left !== 0));
  const sent = () => robots.map((robot) => dongle.traffic(robot).toRobot.messages);
  const before = sent();
  await clock.advance(seconds);

  bridge.state().robots.forEach(({ controller, device }, k) => {
    assert.deepEqual([controller, device.state], ['an Aseba program', 'online'], log.lines.join('\n'));
    assert.ok(
      robots[k].chassis.travel.right > 2 * seconds,
      `T${k} went ${robots[k].chassis.travel.right} cm`,
    );
    assert.deepEqual([seen[k].halted, seen[k].lost], [[], []]);
    assertTravel(seen[k].travel, robots[k], 3);
    assert.ok(sent()[k] - before[k] <= 21 * seconds, 'about ten reads and ten writes a second');
  });
}
