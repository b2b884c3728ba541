import { BASE64, SOURCES } from '#micropython';
import { compileInterpreter, NO_HOST, Sandbox } from './sandbox.js';

const BOOT_FUEL = 50_000_000;
const INSPECTION_FUEL = 250_000;

/** A string as Python writes it. JSON's escapes are all Python's too. */
const literal = JSON.stringify;

/** An interpreter that has imported all that programs need. Each run begins as a copy, which is quick. */
export class Image {
  /** The addresses of the numbers that cross in a call, and of the dictionary of a program's variables. */
  readonly numbers: number;
  readonly variables: number;
  readonly #booted: Sandbox;
  #scratch: Sandbox | undefined;

  static async load(): Promise<Image> {
    return new Image(await compileInterpreter(BASE64));
  }

  private constructor(module: object) {
    const { 'sandbox.py': main, ...modules } = SOURCES;
    this.#booted = new Sandbox(module);
    const printed = printedBy(this.#booted, `${main}\nboot(${literal(modules)})`, BOOT_FUEL);
    [this.numbers, this.variables] = JSON.parse(printed) as [number, number];
    printedBy(this.#booted, 'gc.collect()', BOOT_FUEL);
  }

  /** It calls `compiled` before it runs the source, and `failing` before it prints a traceback. */
  start(source: string, seed: number, isDialect: boolean): Sandbox {
    const sandbox = new Sandbox(this.#booted.module, this.#booted);
    sandbox.begin(`run(${literal(source)}, ${seed}, ${Number(isDialect)})`);
    return sandbox;
  }

  /** They are read in a copy, so that watching a program can change neither its variables nor its timing. */
  variablesOf(sandbox: Sandbox): Record<string, unknown> {
    const found = new Map<string, unknown>();
    try {
      const copy = (this.#scratch ??= new Sandbox(this.#booted.module, this.#booted));
      copy.become(sandbox);
      for (const line of printedBy(copy, '__import__("__main__").print_variables()', INSPECTION_FUEL).split(
        '\n',
      )) {
        const [name, value] =
          line.startsWith('["') && line.endsWith(']') ? (JSON.parse(line) as unknown[]) : [];
        if (typeof name === 'string') found.set(name, value);
      }
    } catch {
      // The program was in the middle of changing an object, or has spoilt its memory.
      this.#scratch = undefined;
    }
    return Object.fromEntries([...found].sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}

function printedBy(sandbox: Sandbox, source: string, fuel: number): string {
  let printed = '';
  sandbox.host = { ...NO_HOST, write: (text) => (printed += text) };
  sandbox.begin(source);
  sandbox.fuel = sandbox.collectionFuel = fuel;
  sandbox.run();
  return printed;
}
