import type { CommandModule } from 'yargs';
import { openLog } from '../../daemon/log.js';
import { stopDevices } from '../../daemon/stop-devices.js';
import { printable } from '../../support/text.js';

export const stopDevicesCommand: CommandModule<object, { config: string; 'state-dir'?: string }> = {
  command: 'stop-devices',
  describe: 'With no daemon running, reach the configured robots and stop them',
  builder: (parser) =>
    parser
      .options({
        config: {
          describe: 'The daemon’s configuration',
          type: 'string',
          demandOption: true,
          requiresArg: true,
        },
        'state-dir': {
          describe: 'The daemon’s state folder, if a flag named it',
          type: 'string',
          requiresArg: true,
        },
      })
      .parserConfiguration({ 'duplicate-arguments-array': false })
      .example('$0 stop-devices --config lab.json', 'After the daemon was killed'),
  handler: ({ config, 'state-dir': stateFolder }) =>
    stopDevices(config, stateFolder, openLog(), (line) => console.log(printable(line))),
};
