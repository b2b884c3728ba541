import assert from 'node:assert/strict';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { encode as encodeJpeg } from 'jpeg-js';
import { GifWriter } from 'omggif';
import { InputError } from '../../src/support/errors.js';
import { readImage } from '../../src/world/image.js';
import { assertNear } from '../support/assertions.js';
import { temporaryFolder } from '../support/processes.js';
import { bmp, pixelsOf, png } from './images.js';

const COLORS = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [51, 102, 153],
];
const [A, B, C, D] = COLORS;
const GREYS = [0, 85, 170, 255].map((grey) => [grey, grey, grey]);
const RGB_ROWS = [
  [...A, ...B],
  [...C, ...D],
];
const doubled = (bytes) => bytes.flatMap((byte) => [byte, byte]);
const bgr = (...pixels) => [...pixels.flatMap((pixel) => pixel.toReversed()), 0, 0];
const netpbm = (header, bytes = []) => Buffer.concat([Buffer.from(header), Buffer.from(bytes)]);

function gif(options = {}, side = 2) {
  const bytes = [];
  const writer = new GifWriter(bytes, side, side, {
    palette: COLORS.map(([r, g, b]) => (r << 16) | (g << 8) | b),
  });
  writer.addFrame(0, 0, 2, 2, [0, 1, 2, 3], options);
  return Buffer.from(bytes.slice(0, writer.end()));
}

const jpeg = () =>
  encodeJpeg({ width: 8, height: 8, data: Buffer.alloc(256, Buffer.from([...D, 255])) }, 95).data;

const withSegment = (file, segment) =>
  Buffer.concat([file.subarray(0, 2), Buffer.from(segment, 'latin1'), file.subarray(2)]);

const IN_COLOR = {
  'PNG in RGB': png({ colorType: 2 }, RGB_ROWS),
  'PNG with 16 bits': png({ colorType: 2, depth: 16 }, RGB_ROWS.map(doubled)),
  'PNG with alpha': png({ colorType: 6 }, [
    [...A, 0, ...B, 9],
    [...C, 128, ...D, 255],
  ]),
  'PNG with a transparent colour': png({ colorType: 2, chunks: { tRNS: [0, 51, 0, 102, 0, 153] } }, RGB_ROWS),
  'PNG with a palette': png({ colorType: 3, depth: 2, chunks: { PLTE: COLORS.flat(), tRNS: [0] } }, [
    [0x10],
    [0xb0],
  ]),
  'PNG that is interlaced': png({ colorType: 2, interlace: 1 }, [A, B, [...C, ...D]]),
  'PNG with bytes after its end': Buffer.concat([png({ colorType: 2 }, RGB_ROWS), Buffer.from('\r\n')]),
  GIF: gif(),
  'GIF with a transparent colour': gif({ transparent: 3 }),
  'BMP with 24 bits': bmp({ bits: 24 }, [bgr(C, D), bgr(A, B)]),
  'BMP from the top down': bmp({ bits: 24, height: -2 }, [bgr(A, B), bgr(C, D)]),
  'BMP with a palette': bmp({ bits: 8, palette: COLORS }, [
    [2, 3, 0, 0],
    [0, 1, 0, 0],
  ]),
  'PPM in binary, with a comment': netpbm('P6\n# by hand\n2 2\n255\n', COLORS.flat()),
  'PPM in binary, with CRLF': netpbm('P6\r\n2 2\r\n255\r\n', COLORS.flat()),
  'PPM with 16 bits': netpbm('P6 2 2 65535\n', doubled(COLORS.flat())),
  'PPM in text': netpbm('P3\r\n2 2 # size\r\n5\r\n5 0 0  0 5 0 # top\r\n0 0 5\t1 2 3'),
};
const IN_GREY = {
  'PNG in grey': png({ colorType: 0 }, [
    [0, 85],
    [170, 255],
  ]),
  'PNG in grey with 2 bits': png({ colorType: 0, depth: 2, chunks: { tRNS: [0, 3] } }, [[0x10], [0xb0]]),
  'PNG in grey with 16 bits': png(
    { colorType: 0, depth: 16 },
    [
      [0, 85],
      [170, 255],
    ].map(doubled),
  ),
  'PNG in grey with alpha': png({ colorType: 4 }, [
    [0, 255, 85, 0],
    [170, 9, 255, 0],
  ]),
  'PGM in binary': netpbm('P5 2 2 255\n', [0, 85, 170, 255]),
  'PGM in text': netpbm('P2 2 2 3\n0 1\n2 3\n'),
};

describe('a ground image', () => {
  let path;
  beforeEach(() => (path = join(temporaryFolder(), 'floor.dat')));
  function read(bytes) {
    writeFileSync(path, bytes);
    return readImage(path, assert.fail);
  }

  for (const [files, pixels] of [
    [IN_COLOR, COLORS],
    [IN_GREY, GREYS],
  ]) {
    for (const [title, bytes] of Object.entries(files)) {
      it(`can be a ${title}`, () => assert.deepEqual(pixelsOf(read(bytes)), pixels));
    }
  }

  it('can be a JPEG', () => assertNear(pixelsOf(read(jpeg())), Array(64).fill(D), 3));

  it('takes the channels of a JPEG as they are if it is marked as RGB', () => {
    const black = encodeJpeg({ width: 8, height: 8, data: Buffer.alloc(256) }, 95).data;
    const marked = withSegment(black, '\xff\xee\0\x0eAdobe\0d\0\0\0\0\0');
    assertNear(pixelsOf(read(marked))[0], [0, 128, 128], 2);
  });

  describe('with an EXIF tag', () => {
    // Six squares, three across, each of the grey that is 40 times its number.
    const greyAt = (at) => 40 * (1 + Math.floor((at % 24) / 8) + 3 * Math.floor(at / 192));
    const data = Buffer.from(Array.from({ length: 24 * 16 * 4 }, (_, at) => greyAt(at >> 2)));
    const stored = encodeJpeg({ width: 24, height: 16, data }, 95).data;
    function squaresWith(tiff, fill = '') {
      const length = String.fromCharCode(8 + tiff.length);
      const image = read(withSegment(stored, `${fill}\xff\xe1\0${length}Exif\0\0${tiff}`));
      const eighths = (pixels) => [...Array(pixels / 8).keys()].map((square) => 8 * square + 4);
      const numberAt = (x, y) => Math.round(image.data[4 * (y * image.width + x)] / 40);
      const rows = eighths(image.height).map((y) => eighths(image.width).map((x) => numberAt(x, y)));
      return rows.map((row) => row.join('')).join(' ');
    }

    it('lies as viewers show it, in either byte order', () => {
      const shown = [
        '123 456',
        '321 654',
        '654 321',
        '456 123',
        '14 25 36',
        '41 52 63',
        '63 52 41',
        '36 25 14',
      ];
      shown.forEach((expected, at) => {
        const value = String.fromCharCode(at + 1);
        assert.equal(squaresWith(`II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0${value}\0\0\0`), expected);
        assert.equal(squaresWith(`MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0${value}\0\0`), expected);
      });
    });

    it('is turned too if fill bytes come before the tag, or its value has four bytes', () => {
      const start = 'MM\0*\0\0\0\x08\0\x01\x01\x12';
      assert.equal(squaresWith(`${start}\0\x03\0\0\0\x01\0\x06\0\0`, '\xff\xff'), '41 52 63');
      assert.equal(squaresWith(`${start}\0\x04\0\0\0\x01\0\0\0\x06`), '41 52 63');
    });

    it('lies so as a PNG too', () => {
      const pixelsWith = (orientation) => {
        const eXIf = `MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0${orientation}\0\0`;
        return pixelsOf(read(png({ colorType: 2, chunks: { eXIf } }, RGB_ROWS)));
      };
      assert.deepEqual(pixelsWith('\x01'), COLORS);
      assert.deepEqual(pixelsWith('\x03'), COLORS.toReversed());
    });

    it("lies as it is stored if the tag is damaged, or is the thumbnail's", () => {
      const turned = '\x12\x01\x03\0\x01\0\0\0\x06\0\0\0';
      for (const tiff of [
        'II',
        'II*\0\xff\xff\xff\xff',
        `II*\0\x08\0\0\0\xff\xff${turned.slice(0, 9)}`,
        `II*\0\x08\0\0\0\0\0\x0e\0\0\0\x01\0${turned}`,
      ]) {
        assert.equal(squaresWith(tiff), '123 456');
      }
    });
  });

  it('is shrunk if it is a JPEG of very many pixels', () => {
    // 6000 x 4504 pixels of grey. Each table has one code, and so two zero bits make a block.
    const table = (kind) => `\xff\xc4\0\x14${kind}\x01${'\0'.repeat(16)}`;
    const frame = '\xff\xc0\0\x0b\x08\x11\x98\x17\x70\x01\x01\x11\0';
    const header = `\xff\xd8\xff\xdb\0\x43\0${'\x01'.repeat(64)}${frame}${table('\0')}${table('\x10')}`;
    const scan = `\xff\xda\0\x08\x01\x01\0\0\x3f\0${'\0'.repeat(Math.ceil((750 * 563) / 4))}\xff\xd9`;
    const { width, height, data } = read(Buffer.from(header + scan, 'latin1'));
    assertNear([width, height, data[0], data[4 * width * 700]], [2000, 1501, 128, 128], 1);
    assert.throws(() => read(Buffer.from(header, 'latin1')), /its pixels are damaged/);
  });

  it('is drawn on white from SVG, with a warning of text, and refused if that is broken', () => {
    const svg = (content) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 100">${content}</svg>`;
    const warnings = [];
    writeFileSync(
      path,
      gzipSync(
        svg(
          '<rect width="10" height="50" fill="#369"/><rect y="50" width="10" height="10" fill="#fff" opacity=".5"/><text>A</text>',
        ),
      ),
    );
    const { width, height, data } = readImage(path, (warning) => warnings.push(warning));
    assert.deepEqual([width, height, [...data.subarray(0, 3)], data.at(-2)], [200, 2000, D, 255]);
    assert.equal(data[4 * width * 1100], 255);
    assert.match(warnings.join(), /without its text/);
    assert.throws(() => read(Buffer.from(svg('<g>'))), { exitStatus: 2, message: /cannot be used: .*SVG/ });
  });

  it('warns of a picture that an SVG only links to', () => {
    const warningsWith = (href) => {
      const names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"';
      const warnings = [];
      writeFileSync(path, `<svg ${names} viewBox="0 0 1 99"><image width="1"\n xlink:href="${href}"/></svg>`);
      readImage(path, (warning) => warnings.push(warning));
      return warnings.join();
    };
    assert.match(warningsWith('mat.png'), /without the pictures that it links to/);
    assert.equal(warningsWith(`data:image/png;base64,${IN_COLOR['PNG in RGB'].toString('base64')}`), '');
  });

  it('gives back any PGM, though its first pixels look like white space or a comment', () => {
    const sample = fc.oneof(fc.constantFrom(10, 13, 32, 35), fc.nat(255));
    const check = (samples, end) => {
      const image = read(netpbm(`P5 ${samples.length} 1 255${end}`, samples));
      assert.deepEqual(
        pixelsOf(image).map(([red]) => red),
        samples,
      );
    };
    const ends = fc.constantFrom('\n', ' ', '\r', '\r\n');
    fc.assert(fc.property(fc.array(sample, { minLength: 1 }), ends, check), { seed: 1, numRuns: 100 });
  });

  it('is refused by its header when it claims too many pixels', () => {
    const huge = { width: 30_000, height: 30_000 };
    const hugeJpeg = jpeg();
    hugeJpeg.writeUInt32BE(0x75307530, hugeJpeg.indexOf(Buffer.of(0xff, 0xc0)) + 5);
    const files = [
      png({ ...huge, colorType: 2 }, []),
      bmp({ ...huge, bits: 24 }, []),
      gif({}, 30_000),
      netpbm('P6 30000 30000 255\n'),
    ];
    for (const bytes of files) assert.throws(() => read(bytes), /30000 x 30000 pixels.*limit of 25 million/);
    assert.throws(() => read(hugeJpeg), /maxResolutionInMP/);
  });

  it('is refused when it unpacks to more than it claims, or when its file is too large', () => {
    assert.throws(
      () => read(png({ colorType: 2, interlace: 1 }, [Buffer.alloc(1e6)])),
      /larger than 36 bytes/,
    );
    truncateSync(path, 129 * 2 ** 20);
    assert.throws(() => readImage(path), /the limit is 128 MB/);
  });

  it('is refused when it is cut short, empty or of another kind', () => {
    assert.throws(() => read(IN_COLOR['PNG in RGB'].subarray(0, 50)), /ends before its last pixel/);
    assert.throws(() => read(netpbm('P6 2 2 255\n', A)), /ends before its last pixel/);
    assert.throws(() => read(jpeg().subarray(0, -4)), /damaged or cut off/);
    assert.throws(() => read(netpbm('P2 0 0 255\n')), InputError);
    const tallerThanItsPixels = gif({}, 4);
    tallerThanItsPixels.writeUInt16LE(4, tallerThanItsPixels.indexOf(',') + 7);
    assert.throws(() => read(tallerThanItsPixels), /its pixels are damaged/);
    assert.throws(() => read(bmp({ bits: 24 }, []).fill(12, 14, 15)), /old OS\/2 kind/);
    assert.throws(() => read('RIFF....WEBP'), /its format is unknown. Save it as PNG/);
  });

  it('is read from a GIF whose codes fill their table several times', () => {
    const [bytes, side] = [Buffer.alloc(60_000), 200];
    const writer = new GifWriter(bytes, side, side, {
      palette: Array.from({ length: 256 }, (_, red) => red << 16),
    });
    const reds = Array.from({ length: side * side }, (_, at) => Math.floor(at ** 1.5) % 256);
    writer.addFrame(0, 0, side, side, reds);
    assert.deepEqual([...read(bytes.subarray(0, writer.end())).data.filter((_, at) => at % 4 === 0)], reds);
  });

  it('is whole or refused, however it is damaged', () => {
    const files = fc.constantFrom(...Object.values({ ...IN_COLOR, ...IN_GREY }));
    const check = (bytes, at, byte) => {
      let image;
      try {
        image = read(Buffer.from(bytes).fill(byte, at % bytes.length, (at % bytes.length) + 1));
      } catch (error) {
        return assert.ok(error instanceof InputError, error);
      }
      assert.equal(image.data.length, 4 * image.width * image.height);
    };
    fc.assert(fc.property(files, fc.nat(200), fc.nat(255), check), { seed: 1, numRuns: 300 });
  });
});
