// A world as the practice page gets it. Both come from one build, so this is no stored format.
import type { TaskDescription, World } from '../../world/world.js';

export interface PackedTask {
  /** Drafts are kept under it. */
  readonly id: string;
  readonly task: TaskDescription;
  /** The rest of the world as JSON, with its ground's pixels deflated and in Base64. */
  readonly world: string;
}

/** What tasks.json holds. */
export interface TaskList {
  /** False if the daemon serves the page. */
  readonly isSite: boolean;
  readonly tasks: readonly PackedTask[];
}

/** JSON has neither the infinite mass of a fixed body, nor an angle of -0. */
export function keepingNumbers(_: string, value: unknown): unknown {
  if (Object.is(value, -0)) return { $number: '-0' };
  return typeof value === 'number' && !Number.isFinite(value) ? { $number: String(value) } : value;
}

export async function unpackWorld({ world: text }: PackedTask): Promise<World> {
  const world = JSON.parse(text, (_, value: { $number?: string } | null) =>
    value?.$number ? Number(value.$number) : value,
  ) as Omit<World, 'ground'> & { ground?: { width: number; height: number; data: string } };
  if (!world.ground) return { ...world, ground: undefined };
  const deflated = new Blob([Uint8Array.from(atob(world.ground.data), (byte) => byte.charCodeAt(0))]);
  const pixels = new Response(deflated.stream().pipeThrough(new DecompressionStream('deflate')));
  return { ...world, ground: { ...world.ground, data: new Uint8Array(await pixels.arrayBuffer()) } };
}
