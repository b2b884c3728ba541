import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CARD_WORDS, type CardFiles, SdCard } from '../../aseba/thymio/sd-card.js';
import type { Cancel, Clock } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import { readBytes } from '../../support/files.js';
import type { Log } from '../../support/log.js';
import { keyOf } from '../../support/random.js';
import type { StateFolder } from './folder.js';

/** Seconds from a program's write to that of the file. The control loop never waits for the disk. */
const SAVE_DELAY = 0.5;
/** As a Thymio names them. Linux may show a real card's names in lower case. */
const FILE_NAME = /^U(\d{1,5})\.DAT$/i;

/** Virtual Thymios' SD cards in the state folder: a folder for each robot, with the files that a real card would have. */
export class StoredCards {
  readonly #state: StateFolder;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #cards = new Map<string, SdCard>();
  /** The words of each file that has changed, by its path. */
  readonly #unsaved = new Map<string, readonly number[]>();
  #cancelSave: Cancel | undefined;

  constructor(state: StateFolder, { clock, log }: { clock: Clock; log: Log }) {
    this.#state = state;
    this.#clock = clock;
    this.#log = log;
  }

  cardOf(robotName: string): SdCard {
    const card = this.#cards.get(robotName) ?? this.#open(robotName);
    this.#cards.set(robotName, card);
    return card;
  }

  save(): Promise<void> {
    this.#cancelSave?.();
    this.#cancelSave = undefined;
    for (const [path, words] of this.#unsaved) this.#state.write(path, bytesOf(words));
    this.#unsaved.clear();
    return this.#state.untilWritten();
  }

  #open(robotName: string): SdCard {
    const card = join('cards', folderNameOf(robotName));
    const folder = join(this.#state.path, card);
    const paths = new Map<number, string>();
    const files: CardFiles = new Map();
    try {
      for (const name of existsSync(folder) ? readdirSync(folder) : []) {
        const number = Number(FILE_NAME.exec(name)?.[1]);
        if (Number.isNaN(number)) continue;
        paths.set(number, join(card, name));
        files.set(number, readWords(join(folder, name)));
      }
    } catch (error) {
      this.#log.warn(
        `${messageOf(error)} Until the next start, ${robotName} has an empty SD card that is not saved.`,
      );
      return new SdCard();
    }
    return new SdCard(files, (number) => {
      this.#unsaved.set(paths.get(number) ?? join(card, `U${number}.DAT`), files.get(number) ?? []);
      this.#cancelSave ??= this.#clock.after(SAVE_DELAY, () => void this.save());
    });
  }
}

/** A name that is not plain could leave the folder or be too long, so it is told apart by a number. */
function folderNameOf(robotName: string): string {
  const plain = robotName.replace(/[^\w-]/g, '_').slice(0, 60);
  return plain === robotName ? plain : `${plain}.${(keyOf(robotName) >>> 0).toString(16)}`;
}

function readWords(path: string): number[] {
  const bytes = readBytes(path, 2 * CARD_WORDS);
  return Array.from({ length: bytes.length >> 1 }, (_, index) => bytes.readInt16LE(2 * index));
}

function bytesOf(words: readonly number[]): Buffer {
  const bytes = Buffer.alloc(2 * words.length);
  words.forEach((word, index) => bytes.writeInt16LE(word, 2 * index));
  return bytes;
}
