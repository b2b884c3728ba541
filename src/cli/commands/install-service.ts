import type { CommandModule } from 'yargs';
import * as service from '../../daemon/systemd/install.js';
import { InputError } from '../../support/errors.js';
import { printable } from '../../support/text.js';

const NEXT_STEPS = `The service is running, and starts with the machine.
Name your world and robots in /etc/robobridge/config.json, then: sudo systemctl restart robobridge
Check the machine: robobridge doctor
Its log: sudo journalctl -u robobridge -f`;

export const installServiceCommand: CommandModule<object, { root: string | undefined }> = {
  command: 'install-service',
  describe: 'Install and start the systemd service, with udev rules and a sample configuration',
  builder: (parser) =>
    parser
      .option('root', {
        describe: 'Only write the files, into this folder in place of /',
        type: 'string',
        requiresArg: true,
      })
      .example('sudo $0 install-service', 'Install it, or bring it up to date')
      .example('$0 install-service --root ./stage', 'See what it would install'),
  handler({ root }) {
    // An unset shell variable must not turn a trial into the real thing.
    if (root === '' || Array.isArray(root)) throw new InputError('--root needs the name of one folder.');
    const warn = (line: string): void => console.error(printable(`warning: ${line}`));
    const installation = service.thisInstallation();
    const obstacles = service.findObstacles(installation);
    if (root === undefined) service.checkMachine(obstacles);
    else obstacles.forEach(warn);

    // Whatever root's own mask is, the service must be able to read its configuration.
    process.umask(0o022);
    for (const file of service.serviceFiles(installation))
      console.log(printable(service.install(file, root ?? '/')));
    if (root === undefined) service.activate(warn);
    const later = ['To start the service, run these on that system:', ...service.ACTIVATION].join('\n  ');
    console.log(root === undefined ? NEXT_STEPS : later);
  },
};
