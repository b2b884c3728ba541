import { spawnSync } from 'node:child_process';
import { accessSync, constants, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { realPath } from '../../devices/links/serial-ports.js';
import type { DeviceFile } from './facts.js';

// Questions to the operating system. Whatever it cannot or will not answer comes back empty.

function orElse<Value>(fallback: Value, ask: () => Value): Value {
  try {
    return ask();
  } catch {
    return fallback;
  }
}

export const textOf = (path: string): string => orElse('', () => readFileSync(path, 'utf8').trim());
export const namesIn = (folder: string): string[] => orElse([], () => readdirSync(folder));

export function mayAccess(path: string, mode: number): boolean {
  return orElse(false, () => (accessSync(path, mode), true));
}

/** The words that a program prints, if it succeeds. */
export function wordsOf(program: string, ...args: string[]): string[] | undefined {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8', timeout: 5000 });
  return status === 0 ? stdout.trim().split(/\s+/) : undefined;
}

const processIds = (): string[] => namesIn('/proc').filter((name) => /^\d+$/.test(name));

export function isRunning(program: string): boolean {
  return processIds().some((id) => textOf(`/proc/${id}/comm`) === program);
}

/** It is never opened: that alone would call a robot over Bluetooth, or take bytes from whoever holds it. */
export function lookAtDeviceFile(path: string): DeviceFile {
  const stats = orElse(undefined, () => statSync(path));
  if (!stats) return { path };
  const group = wordsOf('getent', 'group', String(stats.gid))?.[0]?.split(':')[0];
  const access = {
    isOpenToUser: mayAccess(path, constants.R_OK | constants.W_OK),
    group: (stats.mode & 0o060) === 0o060 ? group : undefined,
    holders: holdersOf(realPath(path)),
  };
  return { path, access };
}

function holdersOf(path: string): string[] {
  const holds = (id: string): boolean =>
    namesIn(`/proc/${id}/fd`).some(
      (file) => orElse('', () => readlinkSync(`/proc/${id}/fd/${file}`)) === path,
    );
  return processIds()
    .filter(holds)
    .map((id) => `${isOurs(id) ? 'robobridge' : textOf(`/proc/${id}/comm`)} (process ${id})`);
}

/** The daemon, or the ffmpeg through which it reads a webcam. */
function isOurs(id: string): boolean {
  const parent = /^PPid:\s*(\d+)/m.exec(textOf(`/proc/${id}/status`))?.[1];
  const runsUs = (each = ''): boolean =>
    /^[^\0]*\0[^\0]*robobridge(\.js)?\0/.test(textOf(`/proc/${each}/cmdline`));
  return runsUs(id) || runsUs(parent);
}
