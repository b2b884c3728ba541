import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { CommandModule } from 'yargs';
import { codeOf, Failure, InputError, messageOf } from '../../support/errors.js';
import { oldNameFor, writeAtomically } from '../../support/files.js';
import { printable } from '../../support/text.js';
import {
  findObstacles,
  type ServiceFile,
  serviceFiles,
  thisInstallation,
} from '../../daemon/systemd/files.js';

const ACTIVATION = [
  'systemd-sysusers robobridge.conf',
  'systemctl daemon-reload',
  'systemctl enable --now robobridge.service',
];
/** A container has no udev, and the service runs all the same. */
const UDEV_ACTIVATION = [
  'udevadm control --reload',
  'udevadm trigger --subsystem-match=tty --subsystem-match=video4linux',
];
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
    const installation = thisInstallation();
    const obstacles = findObstacles(installation);
    if (root === undefined) checkMachine(obstacles);
    else for (const obstacle of obstacles) console.error(printable(`warning: ${obstacle}`));

    // Whatever root's own mask is, the service must be able to read its configuration.
    process.umask(0o022);
    for (const file of serviceFiles(installation)) console.log(printable(install(file, root ?? '/')));
    if (root === undefined) activate();
    else console.log(['To start the service, run these on that system:', ...ACTIVATION].join('\n  '));
  },
};

function checkMachine(obstacles: readonly string[]): void {
  if (obstacles.length > 0) throw new Failure([...obstacles, 'Nothing was installed.'].join('\n'));
  const alternative = 'To only write the files, use --root FOLDER.';
  if (!existsSync('/run/systemd/system')) throw new Failure(`systemd is not running here. ${alternative}`);
  if (process.getuid?.() !== 0) throw new Failure(`This needs root: run it with sudo. ${alternative}`);
}

/** Says what it did. */
function install({ path, text, isUsers }: ServiceFile, root: string): string {
  const target = join(resolve(root), path);
  try {
    // A link counts too, even if it leads nowhere just now.
    const old = lstatSync(target, { throwIfNoEntry: false });
    if (old && (isUsers || (existsSync(target) && readFileSync(target, 'utf8') === text))) {
      return `Kept ${target}`;
    }
    // What a link leads to is not ours to write. That of a masked unit leads to /dev/null.
    const keptLink = old?.isSymbolicLink() ? oldNameFor(target) : undefined;
    if (keptLink) renameSync(target, keptLink);
    mkdirSync(dirname(target), { recursive: true });
    const kept = writeAtomically(target, text, 'keep') ?? keptLink;
    return kept ? `Wrote ${target}, and kept the one before as ${basename(kept)}` : `Wrote ${target}`;
  } catch (error) {
    const cause = error instanceof Failure ? error.cause : error;
    const cure = codeOf(cause) === 'EACCES' ? 'Run it with sudo' : 'Clear that up and run it again';
    throw new Failure(`${target} cannot be written (${messageOf(cause)}). ${cure}.`);
  }
}

function activate(): void {
  if (!UDEV_ACTIVATION.every(succeeds)) console.error('warning: udev has not taken the new rules yet.');
  const failed = ACTIVATION.find((command) => !succeeds(command));
  if (failed)
    throw new Failure(`The files are in place, but "${failed}" failed. See journalctl -u robobridge.`);
  console.log(NEXT_STEPS);
}

function succeeds(command: string): boolean {
  const [program = '', ...args] = command.split(' ');
  return spawnSync(program, args, { stdio: 'inherit' }).status === 0;
}
