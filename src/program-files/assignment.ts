import { ASEBA } from '../programs/compile.js';
import { InputError } from '../support/errors.js';
import { didYouMean, quote } from '../support/text.js';
import type { RobotDescription, World } from '../world/world.js';
import { languageOfFile } from './read.js';

/** What `--program` gives. */
export interface StartProgram {
  readonly robot: string | undefined;
  readonly path: string;
}

export function canRun({ model }: RobotDescription, path: string): boolean {
  return languageOfFile(path) !== ASEBA || model.runsAseba === true;
}

/**
 * The path of each robot's program, by its name. A program that names no robot is for all the others that can run
 * it, and several such go to one robot each, in order. Where the options give none, the world's own counts.
 */
export function assignPrograms(world: World, given: readonly StartProgram[]): Map<string, string> {
  const { unnamed, free } = unassigned(world, given);
  const offers = [
    ...world.robots.map(({ name, program }) => ({ robot: name, path: program })),
    ...free.map(({ name }, index) => ({ robot: name, path: unnamed[unnamed.length > 1 ? index : 0] })),
    ...given,
  ];
  return new Map(offers.flatMap(({ robot, path }) => (robot && path ? [[robot, path]] : [])));
}

/** Refuses options of which one would be left out. */
export function checkAssignment(world: World, given: readonly StartProgram[]): void {
  const names = world.robots.map(({ name }) => name);
  const named = new Set<string>();
  for (const { robot, path } of given) {
    if (robot === undefined) continue;
    if (!names.includes(robot))
      throw new InputError(
        `--program ${path}: there is no robot ${quote(robot)}.${didYouMean(robot, names)}`,
      );
    if (named.has(robot)) throw new InputError(`${quote(robot)} is given two programs. Leave one out.`);
    named.add(robot);
  }
  const { unnamed, free } = unassigned(world, given);
  if (unnamed.length === 1 && free.length === 0)
    throw new InputError(
      `--program ${unnamed[0]}: no robot is left that can run it. Only Thymios run Aseba.`,
    );
  if (unnamed.length > 1 && free.length !== unnamed.length) {
    const found = `There are ${unnamed.length} programs that name no robot (${unnamed.join(', ')}), and robots for ${free.length}.`;
    throw new InputError(`${found} Say which is for which, as in --program ROBOT=FILE.`);
  }
  const paths = assignPrograms(world, given);
  for (const robot of [...world.robots.filter(({ name }) => named.has(name)), ...free])
    checkCanRun(robot, paths.get(robot.name) ?? '', '--program ');
}

export function checkCanRun(robot: RobotDescription, path: string, prefix = ''): void {
  if (canRun(robot, path)) return;
  const found = `${prefix}${path}: ${quote(robot.name)} is not a Thymio`;
  throw new InputError(`${found}, so it cannot run Aseba. Give it a program in another language.`);
}

function unassigned(
  { robots }: World,
  given: readonly StartProgram[],
): { unnamed: string[]; free: RobotDescription[] } {
  const named = new Set(given.map(({ robot }) => robot));
  const unnamed = given.filter(({ robot }) => robot === undefined).map(({ path }) => path);
  const free = robots.filter(
    (robot) => !named.has(robot.name) && unnamed.some((path) => canRun(robot, path)),
  );
  return { unnamed, free };
}
