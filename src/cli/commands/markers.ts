import { existsSync } from 'node:fs';
import type { CommandModule } from 'yargs';
import { z } from 'zod';
import { InputError, messageOf } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import { parseRequest, typedChoice } from '../../support/schema.js';
import { printable } from '../../support/text.js';
import { loadPlan } from '../../tracking/plan-file.js';
import { markersOf } from '../../tracking/plan.js';
import { openLog } from '../../daemon/log.js';
import { readWorld } from '../../daemon/config/configuration.js';
import { flags } from '../flags.js';
import { lastOf, readSettings } from '../../daemon/config/settings.js';

const PAPER = z.object({ '--paper': typedChoice(['a4', 'letter']).default('a4') });

export const markersCommand: CommandModule = {
  command: 'markers',
  describe: 'Write a PDF of the markers that the camera needs',
  builder: (parser) =>
    parser
      .options(flags(['world', 'markers']))
      .option('output', {
        describe: 'The PDF file to write',
        type: 'string',
        requiresArg: true,
        demandOption: true,
      })
      .option('paper', { describe: 'a4 or letter (default a4)', type: 'string', requiresArg: true })
      .example('$0 markers --world sumo.json --output sheets.pdf', 'Then print it at 100%'),
  async handler(given) {
    const paper = readPaper(lastOf(given.paper));
    const settings = readSettings(given);
    const log = openLog();
    const plan = loadPlan(readWorld(settings, log).world, settings.markers);
    const { holdsSheets, printSheets } = await import('../../tracking/print/sheets.js');
    const { pdf, pages, warnings } = await printSheets(plan, paper);
    const path = String(lastOf(given.output));
    if (existsSync(path) && !(await holdsSheets(path))) {
      throw new InputError(
        `${path} exists and holds no marker sheets, so it is never overwritten. Give --output another name.`,
      );
    }
    writeAtomically(path, pdf);
    warnings.forEach(log.warn);
    const summary = `Wrote ${path}: a plan and ${markersOf(plan).length} markers, on ${pages} pages.`;
    process.stdout.write(`${printable(summary)} Print it at 100%, and check the ruler.\n`);
  },
};

function readPaper(given: unknown): 'a4' | 'letter' {
  try {
    return parseRequest(PAPER, { '--paper': given })['--paper'];
  } catch (error) {
    throw new InputError(messageOf(error));
  }
}
