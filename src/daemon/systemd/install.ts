import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, Failure, messageOf } from '../../support/errors.js';
import { oldNameFor, packagePath, writeAtomically } from '../../support/files.js';

export const SERVICE_CONFIG = '/etc/robobridge/config.json';
/** As they stand in the shipped files. */
const SHIPPED_COMMAND = '/usr/bin/node /usr/lib/node_modules/robobridge/bin/robobridge.js';
const SHIPPED_SCHEMA = '"../schemas/config.schema.json"';
/** By the unit's ProtectHome and PrivateTmp. */
const HIDDEN_FOLDERS = ['/home', '/root', '/run/user', '/tmp', '/var/tmp'];
export const ACTIVATION = [
  'systemd-sysusers robobridge.conf',
  'systemctl daemon-reload',
  'systemctl enable --now robobridge.service',
];
/** A container has no udev, and the service runs all the same. */
const UDEV_ACTIVATION = [
  'udevadm control --reload',
  'udevadm trigger --subsystem-match=tty --subsystem-match=video4linux',
];

export interface Installation {
  readonly node: string;
  readonly packageFolder: string;
}

export interface ServiceFile {
  readonly path: string;
  readonly text: string;
  /** Once it is there, it is never written again. */
  readonly isUsers?: boolean;
}

export function thisInstallation(): Installation {
  return { node: process.execPath, packageFolder: realpathSync(packagePath('.')) };
}

/** What the service needs under /etc, with the paths of this installation. */
export function serviceFiles({ node, packageFolder }: Installation): ServiceFile[] {
  const shipped = (name: string): string => readFileSync(packagePath(`systemd/${name}`), 'utf8');
  // systemd expands variables in a command's arguments, but not in the path of its program.
  const script = join(packageFolder, 'bin/robobridge.js').replaceAll('$', () => '$$');
  const command = [node, script].map(asUnitWord).join(' ');
  const schema = JSON.stringify(join(packageFolder, 'schemas/config.schema.json'));
  return [
    {
      path: '/etc/systemd/system/robobridge.service',
      text: shipped('robobridge.service').replaceAll(SHIPPED_COMMAND, () => command),
    },
    { path: '/etc/systemd/system/robobridge-rfcomm@.service', text: shipped('robobridge-rfcomm@.service') },
    { path: '/etc/udev/rules.d/70-robobridge.rules', text: shipped('70-robobridge.rules') },
    { path: '/etc/sysusers.d/robobridge.conf', text: shipped('sysusers.conf') },
    {
      path: SERVICE_CONFIG,
      text: shipped('config.json').replace(SHIPPED_SCHEMA, () => schema),
      isUsers: true,
    },
  ];
}

function asUnitWord(path: string): string {
  return /^[\w/.@+-]+$/.test(path) ? path : JSON.stringify(path).replaceAll('%', '%%');
}

/** Why the hardened service could not run this installation, and what to do. Empty if it can. */
export function findObstacles({ node, packageFolder }: Installation): string[] {
  const parts = [
    ['Node', node, 'Install Node for all users, in /usr or /usr/local, and run this command with that one.'],
    [
      'robobridge',
      packageFolder,
      'Install it for all users, with "sudo npm install --global --install-links --allow-git=root" and its tarball or git URL.',
    ],
  ] as const;
  return parts.flatMap(([name, path, cure]) => {
    const hidden = HIDDEN_FOLDERS.find((folder) => `${path}/`.startsWith(`${folder}/`));
    if (hidden) return `${name} is at ${path}, but ${hidden} is hidden from the service. ${cure}`;
    const closed = closedPartOf(path);
    return closed ? `${name} is at ${path}, but the service’s user may not open ${closed}. ${cure}` : [];
  });
}

/** The path, or the folder above it, that other users may not run or enter. */
function closedPartOf(path: string): string | undefined {
  if ((statSync(path).mode & 0o001) === 0) return path;
  return path === dirname(path) ? undefined : closedPartOf(dirname(path));
}

export function checkMachine(obstacles: readonly string[]): void {
  if (obstacles.length > 0) throw new Failure([...obstacles, 'Nothing was installed.'].join('\n'));
  const alternative = 'To only write the files, use --root FOLDER.';
  if (!existsSync('/run/systemd/system')) throw new Failure(`systemd is not running here. ${alternative}`);
  if (process.getuid?.() !== 0) throw new Failure(`This needs root: run it with sudo. ${alternative}`);
}

/** Says what it did. */
export function install({ path, text, isUsers }: ServiceFile, root: string): string {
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

export function activate(warn: (line: string) => void): void {
  if (!UDEV_ACTIVATION.every(succeeds)) warn('udev has not taken the new rules yet.');
  const failed = ACTIVATION.find((command) => !succeeds(command));
  if (failed)
    throw new Failure(`The files are in place, but "${failed}" failed. See journalctl -u robobridge.`);
}

function succeeds(command: string): boolean {
  const [program = '', ...args] = command.split(' ');
  return spawnSync(program, args, { stdio: 'inherit' }).status === 0;
}
