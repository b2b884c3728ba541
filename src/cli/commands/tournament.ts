import type { CommandModule } from 'yargs';
import { hasNamesake } from '../../grading/submissions.js';
import {
  admit,
  checkSuitsTournament,
  type Outcome,
  pairingsOf,
  standingsOf,
  TOURNAMENT_WORKER,
} from '../../grading/tournament.js';
import { startWarnings } from '../../session/match/start-warnings.js';
import { InputError } from '../../support/errors.js';
import { printable } from '../../support/text.js';
import { ClassFiles, type ClassFlags, printRows, withClassFiles } from '../trials/class-files.js';

const SEEDS = [1, 2, 3];
/** The bouts grow with its square. */
const MOST_PROGRAMS = 200;

const say = (line: string): void => console.error(printable(line));

export const tournamentCommand: CommandModule<object, ClassFlags> = {
  command: 'tournament <files..>',
  describe:
    'Play every pair of programs from both sides of the world’s match, and print the standings as CSV',
  builder: (parser) =>
    withClassFiles(parser, SEEDS).example(
      '$0 tournament --world sumo.json wrestlers > standings.csv',
      'All programs in the folder',
    ),
  async handler(given) {
    const files = new ClassFiles(given, SEEDS, checkSuitsTournament);
    const { world, seeds, submissions: found } = files.plan;
    if (found.length < 2 || found.length > MOST_PROGRAMS)
      throw new InputError(`A tournament needs 2 to ${MOST_PROGRAMS} programs, but got ${found.length}.`);
    startWarnings(world).forEach(say);
    const submissions = [];
    for (const submission of found) submissions.push(await admit(world, seeds[0] ?? 0, submission));
    const plan = { world, seeds, submissions };
    const outcomes = await files.play<Outcome[]>(TOURNAMENT_WORKER, pairingsOf(found.length), plan);

    const standings = standingsOf(submissions, outcomes.flat());
    printRows([
      ['rank', 'program', 'played', 'won', 'drawn', 'lost', 'points'],
      ...standings.map((row) => [
        row.rank,
        row.submission.name,
        row.played,
        row.won,
        row.drawn,
        row.lost,
        row.points,
      ]),
    ]);
    for (const { submission, rank, played, failures } of standings) {
      const { path, fault } = submission;
      if (fault) say(`${path} could not play. ${fault}`);
      if (failures[0]) say(`${path} failed in ${failures.length} of ${played} bouts. ${failures[0]}`);
      if (hasNamesake(submission, submissions)) say(`${path} has rank ${rank}.`);
    }
  },
};
