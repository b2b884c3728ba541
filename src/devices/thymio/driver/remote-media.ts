import { GUARD_FUNCTIONS, type GuardFunction } from '../../../aseba/guard/calls.js';
import { CALL_WORDS, type GuardMemory } from '../../../aseba/guard/memory.js';
import type { Report } from '../../../aseba/guard/report.js';
import { type Media, type MediaCall, type MediaResult, SimulatedMedia } from '../../../aseba/thymio/media.js';
import { NO_FILE } from '../../../aseba/thymio/sd-card.js';
import { toInt16 } from '../../../support/numbers.js';

/** A program goes on after a sound or a write, unless more calls than this have yet to reach the robot. */
const MOST_AHEAD = 8;
/** Only a client that restarts programs in a loop gets this far ahead. Its calls then fail. */
const MOST_WAITING = 256;
/** Each of these ends the sound before it. */
const PLAYING: readonly GuardFunction[] = ['sound.system', 'sound.play', 'sound.replay', 'sound.freq'];
const STOP_SOUND = -1;

/** One call of the guard's. A program's may take several. */
interface GuardCall {
  readonly name: GuardFunction;
  readonly data: readonly number[];
  /** Of its array, if that is not all of `data`. */
  readonly length?: number;
  done?(result: number, found: readonly number[]): void;
}

/** A real robot's sound and SD card, reached through the guard, one call at a time and in order. */
export class RemoteMedia implements Media {
  hasCard = false;
  /** How many words the robot has read from its card, while they have yet to be fetched. */
  wordsToFetch = 0;
  readonly #memory: GuardMemory;
  readonly #offer: (words: readonly number[] | undefined) => void;
  readonly #absent = new SimulatedMedia();
  /** The first is on its way. */
  #calls: GuardCall[] = [];
  #id = 0;
  /** What `reset` must end, by the function that does so. */
  readonly #inUse = new Set<'sound.system' | 'sound.record' | 'sd.open'>();
  #isWritable = false;
  #soundHasFinished = false;
  #whenCaughtUp: (() => void) | undefined;

  /** `offer` is given the words of each call, to be written until it is called again. */
  constructor(memory: GuardMemory, offer: (words: readonly number[] | undefined) => void) {
    this.#memory = memory;
    this.#offer = offer;
  }

  call(call: MediaCall, answer: (result: MediaResult) => void): void {
    const { name, words } = call;
    if (this.#memory.nativeIndex(name) === undefined || this.#calls.length > MOST_WAITING)
      return this.#absent.call(call, answer);
    switch (name) {
      case 'sd.read':
        return this.#read(words[0] ?? 0, answer);
      case 'sd.write':
        return this.#write(words, answer);
      case 'sd.open':
        return this.#open(words[0] ?? NO_FILE, answer);
      case 'sd.seek':
      case 'sound.duration':
        return this.#add({ name, data: words, done: (result) => answer([result]) });
      case 'sound.wave':
        this.#setWave(words);
        break;
      default:
        this.#inUse.add(name === 'sound.record' ? name : 'sound.system');
        this.#add({ name, data: words });
    }
    this.#answerOnceCaughtUp(() => answer([0]));
  }

  soundFinishes(): boolean {
    const hasFinished = this.#soundHasFinished;
    this.#soundHasFinished = false;
    return hasFinished;
  }

  /** Writes that still wait reach the card before its file is closed. */
  reset(): void {
    for (const name of this.#inUse) this.#add({ name, data: [name === 'sd.open' ? NO_FILE : STOP_SOUND] });
    this.#inUse.clear();
    this.#isWritable = this.#soundHasFinished = false;
  }

  noteSoundFinished(): void {
    this.#soundHasFinished = true;
  }

  /** The guard is about to be replaced, and the new one knows of no call. */
  dropCalls(): void {
    this.#calls = [];
    this.#id = this.wordsToFetch = 0;
    this.#offer(undefined);
  }

  takeReport({ callDone, callResult, sensors }: Report): void {
    this.hasCard = sensors['sd.present']?.[0] === 1;
    const [call] = this.#calls;
    if (!call || callDone !== this.#id) return;
    if (call.name === 'sd.read' && callResult > 0) this.wordsToFetch = Math.min(callResult, call.length ?? 0);
    else this.#finishCall(callResult, []);
  }

  takeBuffer(words: readonly number[]): void {
    const count = this.wordsToFetch;
    if (count > 0) this.#finishCall(count, words.slice(0, count));
  }

  #open(number: number, answer: (result: MediaResult) => void): void {
    this.#inUse.add('sd.open');
    this.#add({
      name: 'sd.open',
      data: [number],
      done: (status) => {
        this.#isWritable = status === 0 && number !== NO_FILE;
        answer([status]);
      },
    });
  }

  /** A round trip for each write would hold up a program that logs. So a full card shows a few writes late. */
  #write(words: readonly number[], answer: (result: MediaResult) => void): void {
    if (!this.#isWritable) return answer([0]);
    const earlier = this.#lastWaiting?.name === 'sd.write' ? this.#calls.pop()?.data : undefined;
    const unsent = [...(earlier ?? []), ...words];
    for (let start = 0; start < unsent.length; start += CALL_WORDS) {
      const data = unsent.slice(start, start + CALL_WORDS);
      this.#add({
        name: 'sd.write',
        data,
        done: (written) => (this.#isWritable &&= written === data.length),
      });
    }
    this.#answerOnceCaughtUp(() => answer([words.length]));
  }

  #read(wanted: number, answer: (result: MediaResult) => void): void {
    const words: number[] = [];
    for (let start = 0; start < wanted || start === 0; start += CALL_WORDS) {
      const done = (_: number, found: readonly number[]): void => {
        words.push(...found);
        if (start + CALL_WORDS >= wanted) answer([words.length, ...words]);
      };
      this.#add({ name: 'sd.read', data: [], length: Math.min(CALL_WORDS, wanted - start), done });
    }
  }

  #setWave(samples: readonly number[]): void {
    for (let start = 0; start < samples.length; start += CALL_WORDS - 1) {
      const part = samples.slice(start, start + CALL_WORDS - 1);
      this.#add({ name: 'math.copy', data: [start, ...part], length: part.length });
    }
    this.#add({ name: 'sound.wave', data: [] });
  }

  get #lastWaiting(): GuardCall | undefined {
    return this.#calls.length > 1 ? this.#calls.at(-1) : undefined;
  }

  #add(call: GuardCall): void {
    const last = this.#lastWaiting;
    if (last && PLAYING.includes(last.name) && PLAYING.includes(call.name)) this.#calls.pop();
    if (this.#calls.push(call) === 1) this.#startCall();
  }

  #answerOnceCaughtUp(answer: () => void): void {
    if (this.#calls.length > MOST_AHEAD) this.#whenCaughtUp = answer;
    else answer();
  }

  #startCall(): void {
    const [call] = this.#calls;
    if (!call) return this.#offer(undefined);
    this.#id = toInt16(this.#id + 1);
    this.#offer([
      this.#id,
      GUARD_FUNCTIONS.indexOf(call.name),
      call.length ?? call.data.length,
      ...call.data,
    ]);
  }

  #finishCall(result: number, found: readonly number[]): void {
    const call = this.#calls.shift();
    const waiting = this.#whenCaughtUp;
    this.#whenCaughtUp = undefined;
    this.wordsToFetch = 0;
    this.#startCall();
    call?.done?.(result, found);
    if (waiting) this.#answerOnceCaughtUp(waiting);
  }
}
