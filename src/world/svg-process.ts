// Reads SVG on standard input. Writes its width and height as four bytes each, and then premultiplied RGBA.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import { initWasm, Resvg } from '@resvg/resvg-wasm';
import { messageOf } from '../support/errors.js';

await initWasm(await readFile(createRequire(import.meta.url).resolve('@resvg/resvg-wasm/index_bg.wasm')));
const svg = await buffer(process.stdin);
try {
  const drawing = new Resvg(svg);
  const mode = drawing.width >= drawing.height ? 'width' : 'height';
  const fitTo = { mode, value: Number(process.argv[2]) } as const;
  const { width, height, pixels } = new Resvg(svg, { fitTo }).render();
  const size = Buffer.alloc(8);
  size.writeUInt32BE(width, 0);
  size.writeUInt32BE(height, 4);
  process.stdout.write(Buffer.concat([size, pixels]));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
