import type { Point } from '../../geometry/pose.js';
import type { Random } from '../../support/random.js';
import type { Image } from '../../world/image.js';
import type { World } from '../../world/world.js';
import type { Robot } from '../robot.js';

const NOISE = 10;
const WHITE = 3 * 255;

/** A sensor sees a 9 x 9 grid of samples under a Gaussian. That is the product of two such rows. */
const SAMPLES = ((): { offset: number; weight: number }[] => {
  const offsets = Array.from({ length: 9 }, (_, index) => (index - 4) * 0.25);
  const bell = (offset: number): number => Math.exp(-(offset ** 2) / (2 * 0.4 ** 2));
  const total = offsets.reduce((sum, offset) => sum + bell(offset), 0);
  return offsets.map((offset) => ({ offset, weight: bell(offset) / total }));
})();

function response(brightness: number): number {
  return 60 + 884 / (1 + Math.exp(-9 * (brightness - 0.44)));
}

export class GroundSensors {
  readonly #plainFloor: number;
  readonly #plainValue: number;

  constructor(readonly world: World) {
    const [red, green, blue] = world.color;
    this.#plainFloor = red + green + blue;
    this.#plainValue = response(this.#plainFloor / WHITE);
  }

  read(robot: Robot, sensors: readonly Point[], noise: Random | undefined, values: number[]): void {
    const image = this.world.ground;
    for (let index = 0; index < sensors.length; index++) {
      const sensor = sensors[index];
      if (sensor === undefined) break;
      let value = this.#plainValue;
      if (image) {
        const x = robot.x + sensor.x * robot.cos - sensor.y * robot.sin;
        const y = robot.y + sensor.x * robot.sin + sensor.y * robot.cos;
        value = response(this.#brightnessAround(image, x, y));
      }
      values[index] = noise ? value + noise.gaussian(NOISE) : value;
    }
  }

  #brightnessAround({ width, height, data }: Image, x: number, y: number): number {
    let sum = 0;
    for (const across of SAMPLES) {
      const column = Math.trunc(((x + across.offset) * width) / this.world.width);
      for (const up of SAMPLES) {
        const rowFromBottom = Math.trunc(((y + up.offset) * height) / this.world.height);
        let floor = this.#plainFloor;
        if (column >= 0 && column < width && rowFromBottom >= 0 && rowFromBottom < height) {
          const at = ((height - 1 - rowFromBottom) * width + column) * 4;
          floor = (data[at] ?? 0) + (data[at + 1] ?? 0) + (data[at + 2] ?? 0);
        }
        sum += floor * across.weight * up.weight;
      }
    }
    return sum / WHITE;
  }
}
