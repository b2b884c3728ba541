import type { CommandModule } from 'yargs';
import { InputError } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { flags, type OptionName } from '../options/options.js';
import { lastOf } from '../settings.js';
import { parseSeeds } from '../trials/seeds.js';

const MOST_JOBS = 1024;
const FOR_ALL: OptionName[] = [
  'world',
  'program',
  'duration',
  'record',
  'model',
  'model-profile',
  'noise',
  'log-level',
];
const FOR_REAL_ROBOTS: OptionName[] = [
  'device',
  'camera',
  'camera-height',
  'camera-delay',
  'markers',
  'sensors',
  'margin',
  'edge-stop',
  'fix-timeout',
  'state-dir',
  'web-host',
  'web-port',
  'web-token',
];
const TEXT = { type: 'string', requiresArg: true } as const;

export const runCommand: CommandModule = {
  command: 'run [more..]',
  describe: 'Play programs over many seeds, on all cores or on real robots, and print CSV',
  builder: (parser) =>
    parser
      .usage('$0 run --world FILE --program [ROBOT=]FILE... --seeds 1-30 [options]')
      .positional('more', { describe: 'Further programs', type: 'string' })
      .options(flags([...FOR_ALL, ...FOR_REAL_ROBOTS]))
      .options({
        seeds: { ...TEXT, describe: 'A trial for each, such as 1-30 or 3,7,10-12' },
        jobs: { ...TEXT, describe: 'Trials to play at once (default: one for each core)' },
        header: { type: 'boolean', describe: 'The line that names the columns; --no-header leaves it out' },
      })
      .describe({
        program:
          '[ROBOT=]FILE of Aseba or JavaScript; without ROBOT, for every robot that has no other. Repeatable',
        duration: 'The most seconds of a trial (default: the match’s, or else 60)',
        record: 'A folder to record the trials into',
      })
      .group(FOR_REAL_ROBOTS, 'With real robots:')
      .example([
        ['$0 run --world sumo.json --program examples/sumo.aesl --seeds 1-30', 'A program against itself'],
        [
          '$0 run --world sumo.json --program Thymio-01=a.aesl Thymio-02=b.js --seeds 1-30',
          'One against another',
        ],
      ]),
  async handler(given) {
    if (given.seeds === undefined) throw new InputError('No seeds are given. Add, say, --seeds 1-30.');
    const seeds = parseSeeds([given.seeds as string | string[]].flat().join(','));
    const jobs = given.jobs === undefined ? undefined : parseJobs(String(lastOf(given.jobs)));
    const programs = [given.program ?? [], given.more ?? []].flat();
    const { runTrials } = await import('../trials/run-trials.js');
    const program = programs.length > 0 ? programs : undefined;
    await runTrials({ ...given, program }, { seeds, jobs, hasHeader: given.header !== false });
  },
};

function parseJobs(text: string): number {
  const jobs = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
  if (jobs >= 1 && jobs <= MOST_JOBS) return jobs;
  throw new InputError(`--jobs is ${quote(text)}, but it must be a whole number from 1 to ${MOST_JOBS}.`);
}
