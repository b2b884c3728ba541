// Draws the ground images of the shipped worlds: node worlds/draw-grounds.js
// A shape is a function that gives a point's distance from its outline, in cm, negative inside.
import { writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';

// The ground sensors go by the mean of red, green and blue, so these are all clearly light or clearly dark.
const WHITE = [255, 255, 255];
const BLACK = [0, 0, 0];
const PAPER = [248, 246, 240];
const SAND = [246, 232, 196];
const INK = [24, 28, 40];
const GRASS = [26, 104, 58];
const BAYS = [
  [
    [253, 228, 226],
    [150, 28, 36],
  ],
  [
    [255, 238, 212],
    [140, 66, 0],
  ],
  [
    [226, 244, 224],
    [26, 104, 58],
  ],
  [
    [220, 243, 245],
    [0, 92, 104],
  ],
  [
    [226, 233, 252],
    [24, 52, 132],
  ],
  [
    [240, 228, 250],
    [78, 28, 112],
  ],
];

const disc = (centreX, centreY, radius) => (x, y) => Math.hypot(x - centreX, y - centreY) - radius;
const outline = (shape, width) => (x, y) => Math.abs(shape(x, y)) - width / 2;

function roundedBox(centreX, centreY, width, height, corner) {
  return (x, y) => {
    const beyondX = Math.abs(x - centreX) - width / 2 + corner;
    const beyondY = Math.abs(y - centreY) - height / 2 + corner;
    const outside = Math.hypot(Math.max(beyondX, 0), Math.max(beyondY, 0));
    return outside + Math.min(Math.max(beyondX, beyondY), 0) - corner;
  };
}

/** A closed line with three bulges, stretched to fill a table. */
function track(width) {
  const points = Array.from({ length: 1200 }, (_, index) => {
    const bearing = (2 * Math.PI * index) / 1200;
    const radius = 1 + 0.24 * Math.sin(3 * bearing);
    return [80 + 54 * radius * Math.cos(bearing), 64 + 38 * radius * Math.sin(bearing)];
  });
  return (x, y) =>
    Math.sqrt(points.reduce((least, [u, v]) => Math.min(least, (x - u) ** 2 + (y - v) ** 2), Infinity)) -
    width / 2;
}

function draw(file, [width, height], pixelsPerCm, background, layers) {
  const [columns, rows] = [width * pixelsPerCm, height * pixelsPerCm];
  const data = Buffer.alloc(columns * rows * 3);
  for (let pixel = 0; pixel < columns * rows; pixel++) {
    const x = ((pixel % columns) + 0.5) / pixelsPerCm;
    const y = height - (Math.floor(pixel / columns) + 0.5) / pixelsPerCm;
    let color = background;
    for (const [shape, paint] of layers) {
      const cover = Math.min(1, Math.max(0, 0.5 - shape(x, y) * pixelsPerCm));
      color = color.map((channel, index) => channel + (paint[index] - channel) * cover);
    }
    data.set(color.map(Math.round), pixel * 3);
  }
  const bytes = file.endsWith('.ppm')
    ? Buffer.concat([Buffer.from(`P6\n${columns} ${rows}\n255\n`), data])
    : PNG.sync.write(
        { width: columns, height: rows, data },
        { colorType: 2, inputColorType: 2, inputHasAlpha: false, deflateStrategy: 0, filterType: 0 },
      );
  writeFileSync(new URL(file, import.meta.url), bytes);
}

draw('sumo.ppm', [100, 100], 3, WHITE, [[outline(disc(50, 50, 39.5), 5), BLACK]]);
draw('line.png', [160, 120], 5, PAPER, [[track(4), INK]]);
draw('maze.png', [182, 152], 4, PAPER, [
  [outline(disc(16, 16, 11), 1), [196, 208, 240]],
  [roundedBox(166, 136, 24, 24, 4), GRASS],
]);
draw('swarm.png', [320, 240], 3, SAND, [[disc(160, 120, 80), GRASS]]);
draw('pen.png', [150, 150], 4, GRASS, [[disc(75, 75, 42), SAND]]);
draw(
  'classroom.png',
  [242, 142],
  4,
  PAPER,
  BAYS.flatMap(([floor, spot], bay) => {
    const [x, y] = [41 + 80 * (bay % 3), 106 - 70 * Math.floor(bay / 3)];
    return [
      [roundedBox(x, y, 80, 70, 0), floor],
      [roundedBox(x + 20, y + 15, 26, 26, 4), spot],
    ];
  }),
);
