import { basename } from 'node:path';
import type { JSONPath } from 'jsonc-parser';
import { InputError } from '../support/errors.js';
import { firstFile, MEGABYTE, readText } from '../support/files.js';
import { didYouMean, quote } from '../support/text.js';
import type { ElementOf } from './elements.js';
import { entriesOf, type EntryOf, fold } from './read-elements.js';
import type { Zones } from './read-floor.js';
import type { Pieces } from './read-pieces.js';
import type { Reading } from './reading.js';
import { CHECK_KINDS, type CheckDescription, type ProgramText, type TaskDescription } from './world.js';

type WrittenCheck = ElementOf<'task'>['checks'][number];

export function readTask(reading: Reading, zones: Zones, pieces: Pieces): TaskDescription | undefined {
  const [entry] = entriesOf(reading.entries, 'task');
  return entry && new TaskReader(reading, entry, zones, pieces).read();
}

class TaskReader {
  constructor(
    private readonly reading: Reading,
    private readonly entry: EntryOf<'task'>,
    private readonly zones: Zones,
    private readonly pieces: Pieces,
  ) {}

  read(): TaskDescription | undefined {
    const { title, text = '', seconds, ...written } = this.entry.element;
    const robot = this.#findRobot(written.robot);
    const checks = written.checks.flatMap((check, at) => this.#readCheck(check, ['checks', at]) ?? []);
    const starter =
      written.starter && this.#readProgram(this.reading.files.locate(written.starter), ['starter']);
    const opponents = this.pieces.robots.flatMap(({ name, program }) => {
      // That its file is missing is a fault of the robot's element already.
      const source = name !== robot && program && firstFile([program]) && this.#readProgram(program, []);
      return source ? { robot: name, ...source } : [];
    });
    if (robot === undefined) return undefined;
    return { title, text, seconds, robot, checks, ...(starter && { starter }), opponents };
  }

  #findRobot(written: string | undefined): string | undefined {
    const { robots } = this.pieces;
    const names = robots.map(({ name }) => name);
    if (written !== undefined && !names.includes(written))
      return this.#fault(['robot'], `there is no robot ${quote(written)}.${didYouMean(written, names)}`);
    const name = written ?? robots.find(({ program }) => !program)?.name ?? names[0];
    return name ?? this.#fault([], 'there is no robot to carry it out. Add one.');
  }

  #readCheck(check: WrittenCheck, path: JSONPath): CheckDescription | undefined {
    const [kind, second] = CHECK_KINDS.filter((each) => check[each] !== undefined);
    if (!kind) return this.#fault(path, `a check needs one of ${CHECK_KINDS.map(quote).join(', ')}.`);
    if (second)
      return this.#fault(path, `a check has both "${kind}" and "${second}". Make two checks of it.`);
    if ((kind === 'bring') !== (check.to !== undefined))
      return this.#fault(path, '"bring" and "to" go together, as in {"bring": "ball", "to": "goal"}.');
    if (kind === 'win' && !this.reading.entries.some(({ type }) => type === 'match'))
      return this.#fault(path, 'there is nothing to "win". Add a "match" element.');

    const field = kind === 'bring' ? 'to' : kind;
    const zones = [check[field]]
      .flat()
      .flatMap((name, at) =>
        typeof name === 'string' ? (this.zones.find(name, this.entry, [...path, field, at]) ?? []) : [],
      );
    const { points, text, bring } = check;
    const body = bring && { name: bring, indices: this.#findBodies(bring, [...path, 'bring']) };
    return { kind, points, zones, ...(text && { text }), ...(body && { body }) };
  }

  /** A scatter numbers its bodies, and the name in its element means them all. */
  #findBodies(written: string, path: JSONPath): number[] {
    const { bodies, scatters } = this.pieces;
    const scattered = new Set(scatters.flatMap((scatter) => scatter.bodies));
    const found = bodies.filter(({ name = '', index }) =>
      [name, scattered.has(index) ? name.replace(/-\d+$/, '') : name].map(fold).includes(fold(written)),
    );
    const names = bodies.flatMap(({ name }) => name ?? []);
    const cure = didYouMean(written, names) || ' Give a box or a cylinder that "name".';
    if (found.length === 0) this.#fault(path, `there is no body ${quote(written)}.${cure}`);
    if (found.some(({ mass }) => mass === Infinity))
      this.#fault(path, `${quote(written)} is fixed, so nobody can bring it. Give it a "mass" in grams.`);
    return found.map(({ index }) => index);
  }

  #readProgram(file: string, path: JSONPath): ProgramText | undefined {
    if (/\.[cm]?js$/i.test(file))
      return this.#fault(path, `${file} is JavaScript, which has no sandbox. Use Aseba, Python or blocks.`);
    try {
      return { file: basename(file), text: readText(file, MEGABYTE) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return this.#fault(path, error.message);
    }
  }

  #fault(path: JSONPath, message: string): undefined {
    const { document } = this.reading;
    document.fault(document.locate(this.entry.node, path), `task: ${message}`);
    return undefined;
  }
}
