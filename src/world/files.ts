import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { decodeImage, type Image, readImage } from './image.js';
import { withForwardSlashes } from './normalise.js';

/** The ground image of a zipped scene, which is on no disk. */
export interface ZippedGround {
  /** As the scene names it. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** What `WorldFiles` knows. Its bytes are in shared memory, so it passes to a thread at no cost. */
export interface PlainFiles {
  readonly path: string;
  readonly zipped: ZippedGround | undefined;
  readonly named: ReadonlySet<string>;
  readonly copies: ReadonlyMap<string, string>;
  readonly ground: { readonly path: string; readonly image: Image; readonly digest: string } | undefined;
}

/** The files that a world names. It stays with the world through edits, so its ground is decoded once. */
export class WorldFiles {
  /** Where saving has put a copy of a shipped or zipped file, by the absolute paths of both. */
  copies = new Map<string, string>();
  readonly #folder: string;
  #zipped: ZippedGround | undefined;
  #named = new Set<string>();
  #ground: PlainFiles['ground'];

  /** `path` is that of the world file or scene. */
  constructor(
    readonly path: string,
    zipped?: ZippedGround,
  ) {
    this.#folder = resolve(dirname(path));
    this.#zipped = zipped && { ...zipped, bytes: shared(zipped.bytes) };
  }

  static from({ path, zipped, named, copies, ground }: PlainFiles): WorldFiles {
    const files = new WorldFiles(path);
    [files.#zipped, files.#named, files.copies, files.#ground] = [
      zipped,
      new Set(named),
      new Map(copies),
      ground,
    ];
    return files;
  }

  get plain(): PlainFiles {
    return {
      path: this.path,
      zipped: this.#zipped,
      named: this.#named,
      copies: this.copies,
      ground: this.#ground,
    };
  }

  /** The absolute path of a file that the world names. */
  locate(written: string): string {
    const path = this.#resolve(written);
    this.#named.add(path);
    return path;
  }

  /** Lets edits name a further file, and gives the path as they are to write it. */
  admit(path: string): string {
    return relative(this.#folder, this.locate(path)).replaceAll(sep, '/');
  }

  wasNamed(written: string): boolean {
    return this.#named.has(this.#resolve(written));
  }

  zippedBytes(written: string): Buffer | undefined {
    const zipped = this.#zipped;
    return zipped && this.#resolve(written) === this.#resolve(zipped.name)
      ? Buffer.from(zipped.bytes)
      : undefined;
  }

  /** One that does not exist is only a warning, as RobWorld's own example names such a one. */
  readGround(written: string, warn: (message: string) => void): Image | undefined {
    const path = this.locate(written);
    if (this.#ground?.path === path) return this.#ground.image;
    const bytes = this.zippedBytes(written);
    const shown = bytes ? `${written} in the zip` : path;
    const remark = (text: string): void => warn(`the ground image ${shown} ${text}`);
    if (!bytes && !existsSync(path)) {
      remark('does not exist, so the floor is plain.');
      return undefined;
    }
    const { width, height, data } = bytes ? decodeImage(bytes, shown, remark) : readImage(path, remark);
    const digest = createHash('sha256').update(`${width}`).update(data).digest('hex');
    this.#ground = { path, image: { width, height, data: shared(data) }, digest };
    return this.#ground.image;
  }

  #resolve(written: string): string {
    return resolve(this.#folder, withForwardSlashes(written));
  }
}

function shared(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(new SharedArrayBuffer(bytes.length));
  copy.set(bytes);
  return copy;
}
