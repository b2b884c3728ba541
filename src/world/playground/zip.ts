import { createRequire } from 'node:module';
import { crc32, inflateRawSync } from 'node:zlib';
import { codeOf, InputError, messageOf } from '../../support/errors.js';
import { MEGABYTE } from '../../support/files.js';
import { printable, quote } from '../../support/text.js';

const STORED = 0;
const DEFLATED = 8;
const MOST_FILES = 1000;

interface PackedFile {
  readonly compression: number;
  readonly chunks: Uint8Array[];
}

/** A zip in memory. A file is unpacked only when it is asked for, and only up to a limit. */
export class Zip {
  readonly #files = new Map<string, PackedFile>();

  constructor(
    private readonly bytes: Buffer,
    private readonly path: string,
  ) {
    const { Unzip, UnzipPassThrough } = createRequire(import.meta.url)('fflate') as typeof import('fflate');
    let count = 0;
    const unzip = new Unzip((file) => {
      if (++count > MOST_FILES) throw new Error(`it holds more than the limit of ${MOST_FILES} files`);
      const packed: PackedFile = { compression: file.compression, chunks: [] };
      this.#files.set(file.name.replaceAll('\\', '/').normalize(), packed);
      file.ondata = (error, chunk): void => {
        if (error) throw error;
        packed.chunks.push(chunk);
      };
      if (file.compression === STORED || file.compression === DEFLATED) file.start();
    });
    // fflate only parts the files. Its own inflater cannot be stopped at a size, as Node's can.
    unzip.register(
      class extends UnzipPassThrough {
        static override compression = DEFLATED;
      },
    );
    try {
      unzip.push(bytes, true);
    } catch (error) {
      throw this.#damaged(messageOf(error));
    }
  }

  get names(): string[] {
    return [...this.#files.keys()];
  }

  /** `name` is one of `names`. */
  read(name: string, mostBytes: number): Buffer {
    const { compression, chunks = [] } = this.#files.get(name) ?? {};
    const packed = Buffer.concat(chunks);
    if (compression !== STORED && compression !== DEFLATED) {
      throw this.#damaged(`${quote(name)} is packed by another method than Deflate`);
    }
    const content = compression === DEFLATED ? inflate(packed, mostBytes) : packed;
    if (content === 'too large' || (content && content.length > mostBytes)) {
      const reason = `${quote(name)} unpacks to more than the limit of ${mostBytes / MEGABYTE} MB.`;
      throw new InputError(printable(`${this.path}: ${reason}`));
    }
    if (content && this.#hasChecksumOf(content)) return content;
    throw this.#damaged(`${quote(name)} is damaged or encrypted`);
  }

  /** fflate neither checks a file's checksum nor gives it out. A wrong one is hardly in the zip by chance. */
  #hasChecksumOf(content: Buffer): boolean {
    const checksum = Buffer.alloc(4);
    checksum.writeUInt32LE(crc32(content));
    return this.bytes.includes(checksum);
  }

  #damaged(reason: string): InputError {
    return new InputError(
      printable(`${this.path}: this zip cannot be read: ${reason}. Zip the scene again.`),
    );
  }
}

function inflate(packed: Buffer, mostBytes: number): Buffer | 'too large' | undefined {
  try {
    return inflateRawSync(packed, { maxOutputLength: mostBytes });
  } catch (error) {
    return codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? 'too large' : undefined;
  }
}
