import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../support/files.js';

export const SERVICE_CONFIG = '/etc/robobridge/config.json';
/** As they stand in the shipped files. */
const SHIPPED_COMMAND = '/usr/bin/node /usr/lib/node_modules/robobridge/bin/robobridge.js';
const SHIPPED_SCHEMA = '"../schemas/config.schema.json"';
/** By the unit's ProtectHome and PrivateTmp. */
const HIDDEN_FOLDERS = ['/home', '/root', '/run/user', '/tmp', '/var/tmp'];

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
