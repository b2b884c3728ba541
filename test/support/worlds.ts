import { parseWorld } from '../../src/world/load.js';

export const thymio = (name, x, y, angle = 0) => ({ type: 'thymio2', name, x, y, angle });
export const epuck = (name, x, y, angle = 0) => ({ type: 'epuck', name, x, y, angle });

/** From its bottom-left corner, and fixed unless it is given a mass. */
export function box(x, y, sizex, sizey, mass = -1, angle = 0) {
  return { type: 'box', x, y, sizex, sizey, angle, height: 10, mass, color: 'white' };
}

/** A world file with these elements, by default in a white arena of 200 x 200 cm. */
export function worldText(elements, arena = {}) {
  return JSON.stringify([
    { type: 'color', name: 'white', r: 255, g: 255, b: 255 },
    { type: 'world', width: 200, height: 200, color: 'white', ...arena },
    ...elements,
  ]);
}

export const worldOf = (elements, arena = {}) => parseWorld(worldText(elements, arena), 'world.json').world;
