import assert from 'node:assert/strict';
import { startRig } from '../support/rig.js';
import { epuck, thymio } from '../support/worlds.js';

const ELEMENTS = [
  thymio('R', 50, 100),
  thymio('V', 50, 50),
  { type: 'marxbot', name: 'M', x: 150, y: 50, angle: 0 },
];

describe('a request that changes nothing', () => {
  it('says so if there is no emergency stop to lift', async () => {
    const { bridge } = await startRig(ELEMENTS);
    bridge.stop();
    assert.equal(bridge.resume(), undefined);
    assert.match(bridge.resume().ignored, /no emergency stop/);
  });

  it('says so if a fix is older than the one in use', async () => {
    const { bridge } = await startRig(ELEMENTS, { real: { R: {} } });
    assert.equal(bridge.placeRobot('R', { x: 20, y: 30, angle: 0 }, 0.1), undefined);
    assert.match(bridge.placeRobot('R', { x: 90, y: 90, angle: 0 }, 0.2).ignored, /newer fix/);
  });

  it('is refused if a robot without LEDs is to blink', async () => {
    const { bridge } = await startRig(ELEMENTS);
    assert.throws(() => bridge.identify('M'), /has no LEDs/);
    const real = { P: { query: '?profile=epuck2-ble', protocol: 'epuck2-ble' } };
    const onBle = await startRig([epuck('P', 30, 30)], { real });
    assert.throws(() => onBle.bridge.identify('P'), /firmware of "P" cannot set LEDs/);
  });
});

describe('a restart', () => {
  it('ends a virtual robot’s blinking, which a fresh run would not have', async () => {
    const { bridge, state } = await startRig(ELEMENTS, { lockstep: true });
    bridge.identify('V');
    bridge.restart();
    assert.deepEqual(state('V').leds, []);
  });
});
