import { existsSync } from 'node:fs';
import type { CommandModule } from 'yargs';
import { Failure } from '../../support/errors.js';
import { printable } from '../../support/text.js';
import { readConfiguration } from '../../daemon/config/configuration.js';
import { diagnose, type Finding } from '../../daemon/doctor/diagnose.js';
import { examine } from '../../daemon/doctor/examine.js';
import { OPTION_NAMES } from '../../daemon/config/options.js';
import { flags } from '../flags.js';
import { loadWorld } from '../../world/load.js';
import { SERVICE_CONFIG } from '../../daemon/systemd/install.js';
import { draftPlan } from '../../daemon/plan.js';
import { realPath } from '../../devices/links/serial-ports.js';
import { lastOf } from '../../daemon/config/settings.js';

/** Without a world, this one gives the usual ports. */
const USUAL_WORLD = 'sumo.json';

export const doctorCommand: CommandModule = {
  command: 'doctor',
  describe: 'Check that this machine is ready for robots and a camera; no robot is touched',
  builder: (parser) =>
    parser
      .options(flags(OPTION_NAMES))
      .example('$0 doctor', 'Check the machine, and the service if it is installed')
      .example(
        '$0 doctor --config lab.json',
        'Check it for these settings; any of the daemon’s flags will do',
      ),
  async handler(given) {
    const isPlain = !['config', ...OPTION_NAMES].some((name) => given[name] !== undefined);
    const path = isPlain && existsSync(SERVICE_CONFIG) ? SERVICE_CONFIG : lastOf(given.config);
    const config = readConfiguration({ ...given, config: path });
    const plan = draftPlan(config, loadWorld(config.world ?? USUAL_WORLD).world);
    const isForService = typeof path === 'string' && realPath(path) === realPath(SERVICE_CONFIG);
    if (isForService) console.log(`For the service, with ${SERVICE_CONFIG}:`);

    const findings = diagnose(await examine(plan, isForService));
    console.log(findings.map(formatFinding).join('\n'));
    const problems = findings.filter(({ verdict }) => verdict === 'problem').length;
    if (problems > 0) throw new Failure(`Found ${problems === 1 ? '1 problem' : `${problems} problems`}.`);
    console.log('Found no problem.');
  },
};

function formatFinding({ subject, verdict, text }: Finding): string {
  return printable(
    `${(verdict === 'problem' ? 'PROBLEM' : verdict).padEnd(8)} ${subject.padEnd(14)} ${text}`,
  );
}
