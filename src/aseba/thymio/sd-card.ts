const SD_FAILED = -1;
/** The file number with which `sd.open` only closes. */
export const NO_FILE = -1;

/** A megabyte, which holds a day of one word every fifth of a second. */
export const CARD_WORDS = 2 ** 19;
export const MOST_FILES = 256;

/** The words of each of a card's files, by its number. */
export type CardFiles = Map<number, number[]>;

/** A card as the `sd.*` natives use it: one open file, with positions in words. */
export class SdCard {
  readonly #onChange: (file: number) => void;
  #open: { readonly number: number; readonly words: number[]; position: number } | undefined;
  #usedWords = 0;

  constructor(
    readonly files: CardFiles = new Map(),
    onChange: (file: number) => void = () => undefined,
  ) {
    this.#onChange = onChange;
    for (const words of files.values()) this.#usedWords += words.length;
  }

  /** Makes the file if it is missing. */
  open(signedNumber: number): number {
    this.close();
    if (signedNumber === NO_FILE) return 0;
    const number = signedNumber & 0xffff;
    if (!this.files.has(number) && this.files.size >= MOST_FILES) return SD_FAILED;
    const words = this.files.get(number) ?? [];
    this.files.set(number, words);
    this.#open = { number, words, position: 0 };
    return 0;
  }

  close(): void {
    this.#open = undefined;
  }

  seek(position: number): number {
    if (!this.#open) return SD_FAILED;
    this.#open.position = position & 0xffff;
    return 0;
  }

  /** Gives the number of words that were written, which is 0 if they do not all fit. */
  write(data: readonly number[]): number {
    const file = this.#open;
    if (!file) return 0;
    const { words, position } = file;
    const growth = Math.max(0, position + data.length - words.length);
    if (this.#usedWords + growth > CARD_WORDS) return 0;
    this.#usedWords += growth;
    while (words.length < position) words.push(0);
    for (const word of data) words[file.position++] = word;
    this.#onChange(file.number);
    return data.length;
  }

  read(count: number): number[] {
    const file = this.#open;
    if (!file) return [];
    const found = file.words.slice(file.position, file.position + count);
    file.position += found.length;
    return found;
  }
}

/** What the natives give while the slot is empty. */
export const NO_CARD: Pick<SdCard, 'open' | 'seek' | 'write' | 'read'> = {
  open: (number) => (number === NO_FILE ? 0 : SD_FAILED),
  seek: () => SD_FAILED,
  write: () => 0,
  read: () => [],
};
