import { crc32, deflateSync } from 'node:zlib';

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** `rows` are the samples of each row, as bytes. `chunks` go before them, by name. */
export function png({ width = 2, height = 2, depth = 8, colorType, interlace = 0, chunks = {} }, rows) {
  const header = [...uint32(width), ...uint32(height), depth, colorType, 0, 0, interlace];
  const pixels = deflateSync(Buffer.concat(rows.flatMap((row) => [Buffer.of(0), Buffer.from(row)])));
  const parts = Object.entries({ IHDR: header, ...chunks, IDAT: pixels, IEND: [] }).flatMap(
    ([name, content]) => {
      const body = Buffer.concat([Buffer.from(name), Buffer.from(content)]);
      return [uint32(content.length), body, uint32(crc32(body))];
    },
  );
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...parts]);
}

/** `rows` hold their padding, and run from the bottom unless the height is negative. */
export function bmp({ width = 2, height = 2, bits, palette = [] }, rows) {
  const header = Buffer.alloc(54);
  header.write('BM');
  const colors = palette.flatMap((color) => [...color.toReversed(), 0]);
  const fields = {
    10: 54 + colors.length,
    14: 40,
    18: width,
    22: height,
    26: 1 | (bits << 16),
    46: palette.length,
  };
  for (const [at, value] of Object.entries(fields)) header.writeInt32LE(value, Number(at));
  return Buffer.concat([header, Buffer.from([...colors, ...rows.flat()])]);
}

/** Each pixel as [r, g, b], from the top left. */
export const pixelsOf = ({ width, height, data }) =>
  Array.from({ length: width * height }, (_, at) => [...data.subarray(4 * at, 4 * at + 3)]);
