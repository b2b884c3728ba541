import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommandModule } from 'yargs';
import type { Calibration } from '../../devices/calibration.js';
import { InputError, messageOf } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import { printable } from '../../support/text.js';
import { askDaemon, robotPath, withAddress } from '../daemon-client.js';

export const saveProfileCommand: CommandModule<object, { name: string; output: string }> = {
  command: 'save-profile <name>',
  describe: 'Save what the camera has taught of a real robot’s wheels as a profile',
  builder: (parser) =>
    withAddress(parser)
      .positional('name', { describe: 'The robot', type: 'string', demandOption: true })
      .option('output', {
        describe: 'The new profile',
        type: 'string',
        requiresArg: true,
        demandOption: true,
      })
      .example('$0 save-profile Thymio-01 --output thymio-3.json', 'Keep its wheel scale, trim and axle'),
  async handler(given) {
    const { name, output } = given;
    if (existsSync(output))
      throw new InputError(`${output} exists, and is never overwritten. Name another --output.`);
    const profile = (await askDaemon(given, 'GET', robotPath(name, 'profile'))) as Calibration;
    try {
      writeAtomically(output, `${JSON.stringify(profile, null, 2)}\n`, 'refuse');
    } catch (error) {
      throw new InputError(messageOf(error));
    }
    console.log(
      `Wheel scale ${profile.wheelScale} cm/s per unit, trim ${profile.trim}, axle ${profile.axle} cm.`,
    );
    console.log(
      printable(`Wrote ${output}. To use it, add ?profile=${resolve(output)} to this robot’s --device.`),
    );
  },
};
