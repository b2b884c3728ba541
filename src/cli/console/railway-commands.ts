import { join } from 'node:path';
import { distanceBetween } from '../../geometry/pose.js';
import { Game } from '../../railway/game.js';
import { canBeActivated, CART_SIDES, type CartSize, UNIT_CART } from '../../railway/level.js';
import { LARGEST_LEVEL_FILE, parseLevel } from '../../railway/parse-level.js';
import { formatSave, parseSave, type SavedGame } from '../../railway/save.js';
import { Failure, InputError, Refusal } from '../../support/errors.js';
import { firstFile, MEGABYTE, packagePath, readText, writeAtomically } from '../../support/files.js';
import { parseDecimal, quote } from '../../support/text.js';
import { type Commands, numberFrom, type Remark, required, splitFirst } from './command.js';
import { describeActivation, listNodes, listTrains, playStep } from './railway-format.js';

const MOST_STEPS = 1_000_000;
/** Room for the largest level with every character escaped. */
const LARGEST_SAVE = 16 * MEGABYTE;

/** The railway as a game by itself. Replies, and the first line of each complaint, are the original game's. */
export class RailwayCommands {
  #loaded: SavedGame | undefined;
  #cart: CartSize = UNIT_CART;

  readonly commands: Commands = {
    new: {
      usage: '<mapName>',
      describe: 'Start a railway level: a path, or a name under levels/',
      run: (name) => this.#start(required(name)),
    },
    cartSize: {
      usage: '<length> <width>',
      describe: 'Set the size of carts for later levels (at first 1 by 0.5)',
      run: (rest) => this.#setCartSize(...splitFirst(rest)),
    },
    step: { usage: '<n>', describe: 'Play this many steps', run: (count) => this.#step(count || '1') },
    activate: {
      usage: '<x> <y>',
      describe: 'Throw the switch there, or build the mouth or take it down',
      run: (rest) => this.#activate(...splitFirst(rest)),
    },
    listNodes: { usage: '', describe: 'List the level’s nodes', run: () => listNodes(this.#current.game) },
    listTrains: { usage: '', describe: 'List the level’s trains', run: () => listTrains(this.#current.game) },
    save: {
      usage: '<mapName>',
      describe: 'Save the game in this file',
      run: (file) => this.#save(required(file)),
    },
    load: {
      usage: '<mapName>',
      describe: 'Go on from the save in this file',
      run: (file) => this.#load(required(file)),
    },
  };

  constructor(private readonly remark: Remark) {}

  get #current(): SavedGame {
    if (this.#loaded) return this.#loaded;
    throw new Refusal('There is no level. Start one with "new <mapName>", or go on with "load <file>".');
  }

  #start(name: string): string[] {
    const path = findLevel(name);
    this.#loaded = withHeading(`Error while parsing level: ${path}\n`, () => {
      const levelText = readText(path, LARGEST_LEVEL_FILE);
      return {
        game: new Game(parseLevel(levelText, path), { cart: this.#cart, collisionsHalt: false }),
        levelText,
      };
    });
    return ['MAP_CREATED'];
  }

  #setCartSize(length: string, width: string): string[] {
    this.#cart = { length: numberFrom(length, ...CART_SIDES), width: numberFrom(width, ...CART_SIDES) };
    return [];
  }

  *#step(text: string): Generator<string> {
    const count = parseDecimal(text) ?? NaN;
    if (!Number.isInteger(count) || count < 0 || count > MOST_STEPS) {
      const reason = `${quote(text)} is not a whole number from 0 to ${MOST_STEPS}.`;
      throw new InputError(`Error number of step must be number\n${reason}`);
    }
    const { game } = this.#current;
    for (let step = 0; step < count; step++) yield* playStep(game);
  }

  /** A cart's width is about the reach of a click on either scale: 0.5, or 16 pixels for carts of 18. */
  *#activate(x: string, y: string): Generator<string> {
    const point = { x: numberFrom(x), y: numberFrom(y) };
    const { game } = this.#current;
    const nodes = game.track.nodes.filter(
      (node) => canBeActivated(node) && distanceBetween(node, point) < game.rules.cart.width,
    );
    if (nodes.length === 0)
      this.remark(`There is no switch or mouth at ${x} ${y}. "listNodes" shows where they are.`);
    for (const node of nodes) {
      try {
        game.activate(node);
        yield describeActivation(game.track, node);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.remark(error.message);
      }
    }
  }

  #save(file: string): string[] {
    withHeading('Unable to save level: ', () => writeAtomically(file, formatSave(this.#current)));
    return ['MAP_SAVED'];
  }

  #load(file: string): string[] {
    this.#loaded = withHeading('Unable to load level ', () => parseSave(readText(file, LARGEST_SAVE), file));
    return ['MAP_LOADED'];
  }
}

/** In the original game's place first, then as a path, and then among the shipped levels. */
function findLevel(name: string): string {
  const within = (folder: string): string[] => [join(folder, `${name}.xml`), join(folder, name)];
  const candidates = [...within('levels'), name, `${name}.xml`, ...within(packagePath('worlds/levels'))];
  return firstFile(candidates) ?? (/[/.]/.test(name) ? name : join('levels', `${name}.xml`));
}

function withHeading<Result>(heading: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw error instanceof Failure ? new Failure(heading + error.message) : error;
  }
}
