import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { decodeImage, type Image, readImage } from './image.js';
import { withForwardSlashes } from './normalise.js';

/** The ground image of a zipped scene, which is on no disk. */
export interface ZippedGround {
  /** As the scene names it. */
  readonly name: string;
  readonly bytes: Buffer;
}

/** The files that a world names. It stays with the world through edits, so its ground is decoded once. */
export class WorldFiles {
  readonly #folder: string;
  readonly #named = new Set<string>();
  #ground: { path: string; image: Image } | undefined;

  /** `path` is that of the world file or scene. */
  constructor(
    readonly path: string,
    private readonly zipped?: ZippedGround,
  ) {
    this.#folder = resolve(dirname(path));
  }

  /** The absolute path of a file that the world names. */
  locate(written: string): string {
    const path = this.#resolve(written);
    this.#named.add(path);
    return path;
  }

  wasNamed(written: string): boolean {
    return this.#named.has(this.#resolve(written));
  }

  zippedBytes(written: string): Buffer | undefined {
    return this.zipped && this.#resolve(written) === this.#resolve(this.zipped.name)
      ? this.zipped.bytes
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
    const image = bytes ? decodeImage(bytes, shown, remark) : readImage(path, remark);
    this.#ground = { path, image };
    return image;
  }

  #resolve(written: string): string {
    return resolve(this.#folder, withForwardSlashes(written));
  }
}
