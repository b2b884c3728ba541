import { accessSync, constants, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { codeOf, InputError, messageOf } from '../../support/errors.js';
import { firstFile, writeAtomically } from '../../support/files.js';
import type { Log } from '../../support/log.js';
import type { Configuration } from '../config/configuration.js';

/** Each of these answers on 127.0.0.1, so no two daemons can share a port on them. */
const USUAL_HOSTS = ['127.0.0.1', 'localhost', '0.0.0.0', '::', ''];

/** The folder that was asked for, by `--state-dir` or by systemd. Only the flag outranks `--no-state`. */
export function namedStateFolder(config: Configuration): string | undefined {
  if (config.state) return config['state-dir'] ?? (process.env.STATE_DIRECTORY || undefined);
  return config.isFromFile('state-dir') ? undefined : config['state-dir'];
}

/** Daemons that run side by side differ in their viewer's address, which a restart keeps. */
export function defaultStateFolder(host: string, port: number): string {
  const { XDG_STATE_HOME: home = '' } = process.env;
  const name = USUAL_HOSTS.includes(host) ? `port-${port}` : `port-${port}-${encodeURIComponent(host)}`;
  return join(isAbsolute(home) ? home : join(homedir(), '.local/state'), 'robobridge', name);
}

/** Makes the folder in which this daemon keeps what outlives a restart, if it keeps anything. */
export function openStateFolder(config: Configuration, log: Log, byDefault: boolean): string | undefined {
  const named = namedStateFolder(config);
  if (named === undefined && !(byDefault && config.state && !config.lockstep)) return undefined;
  try {
    if (named !== undefined) return made(named);
    const usual = defaultStateFolder(config['web-host'], config['web-port']);
    if (config['web-port'] !== 0) return made(usual);
    const devices = config.devices.map(({ label }) => label).sort();
    return claimFirstFree(`${usual}-${crc32(devices.join()).toString(36)}`);
  } catch (error) {
    const fault = `The state folder cannot be used (${messageOf(error)}). Choose another with --state-dir.`;
    if (named !== undefined) throw new InputError(fault);
    log.warn(`${fault} Until then, a restart lifts the emergency stop and forgets poses and edits.`);
    return undefined;
  }
}

function made(folder: string): string {
  mkdirSync(folder, { recursive: true });
  accessSync(folder, constants.W_OK);
  return folder;
}

/** Without a fixed port, a daemon is known by its devices, and takes the first of their folders that is not in use. */
function claimFirstFree(stem: string): string {
  for (let number = 1; ; number++) {
    const folder = made(`${stem}-${number}`);
    const claim = join(folder, 'pid');
    if (firstFile([claim]) && !isRunning(Number(readFileSync(claim, 'utf8')))) rmSync(claim, { force: true });
    try {
      writeAtomically(claim, String(process.pid), 'refuse');
      process.on('exit', () => rmSync(claim, { force: true }));
      return folder;
    } catch (error) {
      if (!firstFile([claim])) throw error;
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
