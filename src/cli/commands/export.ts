import { once } from 'node:events';
import type { CommandModule } from 'yargs';
import { exportCsv } from '../../recording/csv.js';
import { InputError } from '../../support/errors.js';
import { endWhenOutputCloses } from '../console/streams.js';
import { openLog } from '../output.js';

export const exportCommand: CommandModule<object, { file: string; csv: boolean | undefined }> = {
  command: 'export <file>',
  describe: 'Print a recording as a table',
  builder: (parser) =>
    parser
      .positional('file', {
        describe: 'An MCAP file that --record wrote',
        type: 'string',
        demandOption: true,
      })
      .option('csv', { describe: 'As CSV, with one row for each robot and time', type: 'boolean' })
      .example('$0 export run.mcap --csv > run.csv', 'A table for a spreadsheet, R or pandas'),
  async handler({ file, csv }) {
    if (!csv) throw new InputError('No format is given. Add --csv.');
    endWhenOutputCloses();
    for await (const rows of exportCsv(file, openLog())) {
      if (!process.stdout.write(rows)) await once(process.stdout, 'drain');
    }
  },
};
