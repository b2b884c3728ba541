import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'eventemitter3';
import { z } from 'zod';
import type { Clock } from '../support/clock.js';
import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import { digest, Guesses } from './secrets.js';

const MOST_PUPILS = 200;
/** Seconds. A page that is in view asks every two. */
const PRESENT_FOR = 10;

/** A token is random, so its digest gives nothing away. */
export const CLASS_FILE = z.object({
  version: z.literal(1),
  /** The `--class-code` in whose place the teacher has put `code`. */
  configuredCode: z.string(),
  code: z.string(),
  pupils: z.array(z.object({ name: z.string(), tokenDigest: z.string() })),
});
type ClassFile = z.output<typeof CLASS_FILE>;

interface Pupil {
  readonly name: string;
  readonly tokenDigest: string;
  seen?: { readonly address: string; readonly at: number };
}

export interface ListedPupil {
  readonly name: string;
  readonly address: string | null;
  readonly present: boolean;
}

/** The class code, and the pupils who have joined with it. */
export class Classroom extends EventEmitter<{ left: [name: string] }> {
  #code: string;
  #pupils: Pupil[];
  readonly #guesses: Guesses;

  /** A code that the teacher has changed lasts until `--class-code` itself is changed. */
  constructor(
    private readonly configuredCode: string,
    private readonly clock: Clock,
    stored?: ClassFile,
    private readonly save?: (text: string) => void,
  ) {
    super();
    this.#code = stored?.configuredCode === configuredCode ? stored.code : configuredCode;
    this.#pupils = stored?.pupils ?? [];
    this.#guesses = new Guesses(clock);
  }

  get code(): string {
    return this.#code;
  }

  get pupils(): ListedPupil[] {
    return this.#pupils.map(({ name, seen }) => ({
      name,
      address: seen?.address ?? null,
      present: seen !== undefined && this.clock.now() - seen.at < PRESENT_FOR,
    }));
  }

  /** Those who have joined stay. */
  changeCode(code: string): void {
    this.#code = code;
    this.#store();
  }

  /** Gives her token. */
  join(name: string, code: string, address: string): string {
    const verdict = this.#guesses.judge(address, folded(code), folded(this.#code));
    if (verdict === 'too many')
      throw new Refusal('Too many wrong codes came from this computer. Wait a minute.', 'too-frequent');
    if (verdict === 'wrong') throw new Refusal('That is not the class code. Ask your teacher.', 'forbidden');
    if (this.#named(name) || /^(the )?teacher$/.test(folded(name))) {
      const cure =
        'Choose another name. If it is yours from another computer, ask your teacher to remove it.';
      throw new Refusal(`The name ${quote(name)} is in use. ${cure}`, 'conflict');
    }
    if (this.#pupils.length >= MOST_PUPILS)
      throw new Refusal(`The class has ${MOST_PUPILS} pupils. Ask your teacher to remove some.`, 'full');
    const token = randomBytes(24).toString('base64url');
    const seen = { address, at: this.clock.now() };
    this.#pupils.push({ name, tokenDigest: digest(token).toString('hex'), seen });
    this.#store();
    return token;
  }

  /** Gives the name as she wrote it. */
  remove(name: string): string {
    const pupil = this.#named(name);
    if (!pupil) throw new Refusal(`No pupil is called ${quote(name)}. See /api/class.`, 'not-found');
    this.#pupils = this.#pupils.filter((other) => other !== pupil);
    this.#store();
    this.emit('left', pupil.name);
    return pupil.name;
  }

  /** Gives the name of the pupil whose token this is, and notes that she is there. */
  recognise(token: string, address: string): string | undefined {
    const wanted = digest(token).toString('hex');
    const pupil = this.#pupils.find(({ tokenDigest }) => tokenDigest === wanted);
    if (pupil) pupil.seen = { address, at: this.clock.now() };
    return pupil?.name;
  }

  /** A tool carries no name, so it counts as the pupil at its address, unless several share that. */
  onlyPupilAt(address: string): string | undefined {
    const there = this.#pupils.filter(({ seen }) => seen?.address === address);
    return there.length === 1 ? there[0]?.name : undefined;
  }

  #named(name: string): Pupil | undefined {
    return this.#pupils.find((pupil) => folded(pupil.name) === folded(name));
  }

  #store(): void {
    const pupils = this.#pupils.map(({ name, tokenDigest }) => ({ name, tokenDigest }));
    const file: ClassFile = { version: 1, configuredCode: this.configuredCode, code: this.#code, pupils };
    this.save?.(`${JSON.stringify(file, null, 2)}\n`);
  }
}

/** Without the differences that a reader would not see, or that a tablet's keyboard makes. */
export function folded(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\p{DI}/gu, '')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();
}
