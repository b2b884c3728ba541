import { Sensors } from '../../src/arena/sensors/sensors.js';
import { assertNear } from '../support/assertions.js';
import { arenaWith, robot } from './scenes.js';

const [BLACK, WHITE] = [0, 255].map((level) => [level, level, level, 255]);
const [DARK, BRIGHT] = [76.5, 938.3];

const zone = (index, color) => ({ index, color, shape: 'circle', centre: { x: 50, y: 50 }, radius: 20 });
const lineAt = (y, width) => ({
  index: 1,
  color: BLACK,
  width,
  closed: false,
  points: [10, 90].map((x) => ({ x, y })),
});

function groundAt(x, world) {
  const arena = arenaWith([robot('thymio2', x, 50)], { color: WHITE, ...world });
  return new Sensors(arena).ground(arena.robots[0]);
}

describe('ground sensors over paint', () => {
  it('see a painted zone, but neither a bare one nor one that is elsewhere', () => {
    assertNear(groundAt(50, { zones: [zone(0, BLACK)] }), [DARK, DARK], 0.1);
    assertNear(groundAt(10, { zones: [zone(0, BLACK)] }), [BRIGHT, BRIGHT], 0.1);
    assertNear(groundAt(50, { zones: [zone(0, undefined)] }), [BRIGHT, BRIGHT], 0.1);
  });

  it('read the edge of a line as they read the same edge in an image', () => {
    const data = Uint8Array.from([...BLACK, ...WHITE]);
    for (const y of [48.9, 49.3, 50.6]) {
      const [painted, pictured] = [
        { lines: [lineAt(55, 10)] },
        { ground: { width: 1, height: 2, data } },
      ].map((world) => {
        const arena = arenaWith([robot('thymio2', 50, y)], { color: WHITE, ...world });
        return new Sensors(arena).ground(arena.robots[0]);
      });
      assertNear(painted, pictured, 1e-9);
    }
  });

  it('see paint over the ground image, and the image beside it', () => {
    const ground = { width: 1, height: 1, data: Uint8Array.from(BLACK) };
    assertNear(groundAt(50, { ground, zones: [zone(0, WHITE)] }), [BRIGHT, BRIGHT], 0.1);
    assertNear(groundAt(10, { ground, zones: [zone(0, WHITE)] }), [DARK, DARK], 0.1);
  });

  it('see new zones under the same lines', () => {
    const lines = [lineAt(10, 2)];
    assertNear(groundAt(50, { lines }), [BRIGHT, BRIGHT], 0.1);
    assertNear(groundAt(50, { lines, zones: [zone(0, BLACK)] }), [DARK, DARK], 0.1);
  });
});
