import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { crc32, inflateRawSync } from 'node:zlib';
import type AdmZip from 'adm-zip';
import { codeOf, InputError, messageOf } from '../../support/errors.js';
import { MEGABYTE } from '../../support/files.js';
import { printable, quote } from '../../support/text.js';

const STORED = 0;
const DEFLATED = 8;
const MOST_FILES = 1000;
/** With slashes, the library would make up an entry for each folder of a path, which takes gigabytes for a deep one. */
const NAMES = {
  encode: (name: string) => Buffer.from(name),
  decode: (bytes: Buffer) => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1').replaceAll('/', '\\'),
};

/** A zip in memory. A file is unpacked only when it is asked for, and only up to a limit. */
export class Zip {
  readonly #entries = new Map<string, AdmZip.IZipEntry>();

  constructor(
    bytes: Buffer,
    private readonly path: string,
  ) {
    const Archive = createRequire(import.meta.url)('adm-zip') as typeof AdmZip;
    try {
      const archive = new Archive(bytes, { decoder: NAMES });
      if (archive.getEntryCount() > MOST_FILES)
        throw new Error(`it holds more than the limit of ${MOST_FILES} files`);
      for (const entry of archive.getEntries())
        this.#entries.set(entry.entryName.replaceAll('\\', '/').normalize(), entry);
    } catch (error) {
      throw this.#damaged(messageOf(error).replace('ADM-ZIP: ', ''));
    }
  }

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  /** `name` is one of `names`. */
  read(name: string, mostBytes: number): Buffer {
    const entry = this.#entries.get(name);
    if (entry?.header.method !== STORED && entry?.header.method !== DEFLATED)
      throw this.#damaged(`${quote(name)} is packed by another method than Deflate`);
    const content = unpack(entry, mostBytes);
    if (content === 'too large' || (content && content.length > mostBytes)) {
      const reason = `${quote(name)} unpacks to more than the limit of ${mostBytes / MEGABYTE} MB.`;
      throw new InputError(printable(`${this.path}: ${reason}`));
    }
    if (content && crc32(content) === entry.header.crc) return content;
    throw this.#damaged(`${quote(name)} is damaged or encrypted`);
  }

  #damaged(reason: string): InputError {
    return new InputError(
      printable(`${this.path}: this zip cannot be read: ${reason}. Zip the scene again.`),
    );
  }
}

/** Not by the library, whose only limit is the size that the zip itself claims. */
function unpack(entry: AdmZip.IZipEntry, mostBytes: number): Buffer | 'too large' | undefined {
  try {
    const packed = entry.getCompressedData();
    return entry.header.method === STORED ? packed : inflateRawSync(packed, { maxOutputLength: mostBytes });
  } catch (error) {
    return codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? 'too large' : undefined;
  }
}
