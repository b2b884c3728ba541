import { existsSync, statSync, writeFileSync } from 'node:fs';
import type { CommandModule } from 'yargs';
import { z } from 'zod';
import { codeOf, Failure, InputError, messageOf } from '../../support/errors.js';
import { parseRequest, typedChoice } from '../../support/schema.js';
import { printable } from '../../support/text.js';
import { loadPlan } from '../../tracking/plan-file.js';
import { markersOf } from '../../tracking/plan.js';
import { openLog } from '../output.js';
import { readWorld } from '../daemon/reload.js';
import { flags } from '../options/options.js';
import { lastOf, readSettings } from '../settings.js';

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
    const { printSheets } = await import('../../tracking/print/sheets.js');
    const { pdf, pages, warnings } = await printSheets(plan, paper);
    const path = String(lastOf(given.output));
    writePdf(path, pdf);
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

function writePdf(path: string, pdf: Uint8Array): void {
  if (existsSync(path) && !(statSync(path).isFile() && /\.pdf$/i.test(path))) {
    throw new InputError(`${path} exists, and is no PDF file. Give --output a name such as sheets.pdf.`);
  }
  try {
    writeFileSync(path, pdf);
  } catch (error) {
    const reason =
      codeOf(error) === 'ENOENT' ? 'its folder does not exist. Check the path' : messageOf(error);
    throw new Failure(`${path}: cannot be written: ${reason}.`);
  }
}
