import { NO_CARD, type SdCard } from './sd-card.js';

export const WAVE_WORDS = 142;

/** A call of a native that uses the loudspeaker, the microphone or the SD card. */
export interface MediaCall {
  readonly name:
    | `sound.${'system' | 'play' | 'replay' | 'record' | 'freq' | 'wave' | 'duration'}`
    | `sd.${'open' | 'seek' | 'write' | 'read'}`;
  /** The words of its inputs. For `sd.read`, the number of words that are wanted. */
  readonly words: readonly number[];
}

/** The native's status or count, and then the words that `sd.read` found. */
export type MediaResult = readonly number[];

/** A Thymio's sound and its SD card. */
export interface Media {
  readonly hasCard: boolean;
  /** The program waits until `answer` is called, which may be at once. */
  call(call: MediaCall, answer: (result: MediaResult) => void): void;
  /** Lets time pass, and says whether a sound has come to its end. */
  soundFinishes(microseconds: number): boolean;
  /** Ends the sound and closes the file. */
  reset(): void;
}

/** Without a loudspeaker. A tone takes its time, and any other sound is over at once. */
export class SimulatedMedia implements Media {
  /** In microseconds. Infinite in silence, and for a tone without end. */
  #soundLeft = Infinity;
  #card: SdCard | undefined;

  /** `findCard` is asked only once a program uses the card. Without it the slot is empty. */
  constructor(readonly findCard?: () => SdCard) {}

  get hasCard(): boolean {
    return this.findCard !== undefined;
  }

  call({ name, words }: MediaCall, answer: (result: MediaResult) => void): void {
    const [first = 0, sixtieths = 0] = words;
    if (name.startsWith('sd.')) this.#card ??= this.findCard?.();
    const card = this.#card ?? NO_CARD;
    switch (name) {
      case 'sd.open':
        return answer([card.open(first)]);
      case 'sd.seek':
        return answer([card.seek(first)]);
      case 'sd.write':
        return answer([card.write(words)]);
      case 'sd.read': {
        const found = card.read(first);
        return answer([found.length, ...found]);
      }
      case 'sound.freq':
        this.#soundLeft = sixtieths > 0 ? (sixtieths * 1e6) / 60 : Infinity;
        break;
      case 'sound.system':
      case 'sound.play':
      case 'sound.replay':
        this.#soundLeft = first < 0 ? Infinity : 0;
        break;
      default:
    }
    answer([0]);
  }

  soundFinishes(microseconds: number): boolean {
    if ((this.#soundLeft -= microseconds) > 0) return false;
    this.#soundLeft = Infinity;
    return true;
  }

  reset(): void {
    this.#soundLeft = Infinity;
    this.#card?.close();
    this.#card = undefined;
  }
}
