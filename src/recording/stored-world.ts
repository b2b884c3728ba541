import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { crc32, createDeflate } from 'node:zlib';
import type { z } from 'zod';
import { type Pose, toDegrees, toRadians } from '../geometry/pose.js';
import type { Image } from '../world/image.js';
import type { BodyDescription, World } from '../world/world.js';
import type { worldMessage } from './messages.js';

type StoredWorld = z.output<typeof worldMessage>;
type Placement = { pos: [number, number]; angle: number };

const toPlacement = ({ x, y, angle }: Pose): Placement => ({ pos: [x, y], angle: toDegrees(angle) });

export function toPose({ pos: [x, y], angle }: { pos: readonly [number, number]; angle: number }): Pose {
  return { x, y, angle: toRadians(angle) };
}

/** `ground` is the name of the attachment that holds its image. */
export function storeWorld(world: World, time: number, ground: string | undefined): object {
  const { width, height, color, railways } = world;
  const bodies = world.bodies.map((body) => ({
    index: body.index,
    type: body.type,
    ...toPlacement(body.pose),
    size: body.type === 'box' ? [body.sizeX, body.sizeY] : [2 * body.radius, 2 * body.radius],
    height: body.height,
    mass: Number.isFinite(body.mass) ? body.mass : undefined,
    color: body.color,
  }));
  const robots = world.robots.map(({ name, type, pose }) => ({ name, type, ...toPlacement(pose) }));
  return { time, width, height, color, ground, bodies, robots, railways };
}

export function restoreWorld(stored: StoredWorld, ground: Image | undefined): World {
  const { width, height, color } = stored;
  const bodies = stored.bodies.map((body): BodyDescription => {
    const { index, type, size, mass = Infinity } = body;
    const common = { index, pose: toPose(body), height: body.height, mass, color: body.color };
    return type === 'box'
      ? { ...common, type, sizeX: size[0], sizeY: size[1] }
      : { ...common, type, radius: size[0] / 2 };
  });
  const robots = stored.robots.map((robot) => ({ name: robot.name, type: robot.type, pose: toPose(robot) }));
  const railways = stored.railways as World['railways'];
  // A replay has no RobWorld listener.
  return { width, height, color, ground, host: '', port: 0, bodies, robots, ...(railways && { railways }) };
}

const PNG_SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const EIGHT_BIT_RGB = [8, 2, 0, 0, 0];

/** Works row by row: pngjs would hold up the control loop for seconds with a large floor. */
export async function encodePng({ width, height, data }: Image): Promise<Buffer> {
  function* rows(): Generator<Buffer> {
    for (let y = 0; y < height; y++) {
      const row = Buffer.alloc(1 + 3 * width);
      for (let from = 4 * width * y, to = 1; to < row.length; from++) {
        if (from % 4 !== 3) row[to++] = data[from] ?? 0;
      }
      yield row;
    }
  }
  const pixels = await pipeline(rows, createDeflate(), buffer);
  const header = Buffer.from([...uint32(width), ...uint32(height), ...EIGHT_BIT_RGB]);
  const parts = [pngChunk('IHDR', header), pngChunk('IDAT', pixels), pngChunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([PNG_SIGNATURE, ...parts.flat()]);
}

function pngChunk(type: string, content: Buffer): Buffer[] {
  return [uint32(content.length), Buffer.from(type), content, uint32(crc32(content, crc32(type)))];
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
