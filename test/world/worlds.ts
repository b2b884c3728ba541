import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseWorld } from '../../src/world/load.js';
import { formatElements } from '../../src/world/normalise.js';
import { temporaryFolder } from '../support/processes.js';

export const ARENA = { type: 'world', width: 100, height: 100, color: 'white' };
export const WALL = { type: 'box', x: 10, y: 20, sizex: 30, sizey: 4, height: 5, mass: -1, color: 'gray' };
export const PUCK = { type: 'cylinder', radius: 2, height: 3, mass: 20, color: 'red' };
export const RING = { type: 'zone', name: 'ring', x: 50, y: 50, radius: 38 };
export const thymio = (name, x = 50, y = 50) => ({ type: 'thymio2', name, x, y });

/** A plain arena with these elements, of which the first is on line 3. */
export const load = (...elements) => parseWorld(formatElements([ARENA, ...elements]), 'w.json');
export const worldOf = (...elements) => load(...elements).world;

export const refuses = (open, message) => assert.throws(open, { exitStatus: 2, message });

/** Writes files into a new folder, and returns the path of the first. */
export function write(files) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return join(folder, Object.keys(files)[0]);
}
