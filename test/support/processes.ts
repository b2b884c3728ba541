import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const projectPath = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const ROBOBRIDGE = projectPath('bin/robobridge.js');

// mocha requires this file for its hooks, and imports it anew for a test that reaches a top-level await.
const cleanUps = (globalThis.robobridgeCleanUps ??= []);

/** Has this run when the current test ends, before the clean-ups that were asked for earlier. */
export function afterTest(cleanUp) {
  cleanUps.push(cleanUp);
}

/** So that no daemon writes to the real home folder, or finds what that of another test has left. */
export const mochaHooks = {
  beforeAll: keepStateApart,
  beforeEach: keepStateApart,
  async afterEach() {
    while (cleanUps.length > 0) await cleanUps.pop()();
  },
};

function keepStateApart() {
  process.env.XDG_STATE_HOME = temporaryFolder();
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
  afterTest(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Waits in real time until `probe` gives something truthy, and returns that. A long wait asks less often. */
export async function eventually(probe, describe = () => String(probe), seconds = 60) {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 10; ; await sleep(Math.min(pause++, 40))) {
    const result = await probe();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Still waiting after ${seconds} s for ${describe()}`);
  }
}

/** A child process that ends with the test. `stdout` and `stderr` hold what it has printed so far. */
export function start(command, args, options = {}) {
  const child = spawn(command, args, options);
  const running = {
    child,
    stdout: '',
    stderr: '',
    /** Its exit status, or the signal that ended it. */
    ended: once(child, 'close').then(([status, signal]) => status ?? signal),
    /** Waits for a pattern on either stream, and returns the match. */
    printed: (pattern) =>
      eventually(
        () => pattern.exec(running.stdout + running.stderr),
        () => `${pattern} in:\n${running.stdout}${running.stderr}`,
      ),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      child.kill('SIGCONT');
      return running.ended;
    },
  };
  child.stdout?.setEncoding('utf8').on('data', (text) => (running.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  afterTest(() => running.stop());
  return running;
}

/** Starts the built command. */
export const startRobobridge = (args, options = {}) =>
  start(process.execPath, [ROBOBRIDGE, ...args], options);

/** Runs the built command to its end. */
export async function runRobobridge(args, { input = '', ...options } = {}) {
  const running = startRobobridge(args, options);
  running.child.stdin.on('error', () => undefined).end(input);
  const status = await running.ended;
  return { status, stdout: running.stdout, stderr: running.stderr };
}
