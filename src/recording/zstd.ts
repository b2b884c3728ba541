import { compress, decompress, isLoaded } from '@foxglove/wasm-zstd';

/** Await it before packing or unpacking anything. */
export const zstdLoaded = isLoaded;

/** The name of this compression in an MCAP chunk. */
export const ZSTD = 'zstd';
/** On text that is mostly digits, the fastest level is also smaller than any up to 12. */
const LEVEL = 1;

export const pack = (bytes: Uint8Array): Buffer => compress(bytes, LEVEL);
export const unpack = (bytes: Uint8Array, size: number): Buffer => decompress(bytes, size);
