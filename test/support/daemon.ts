import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, startRobobridge, temporaryFolder } from './processes.js';
import { LineClient } from './robworld-client.js';
import { worldText } from './worlds.js';

/** A world file in a folder that ends with the test. See `worldText`. */
export function worldFile(elements, arena = {}) {
  const path = join(temporaryFolder(), 'world.json');
  writeFileSync(path, worldText(elements, arena));
  return path;
}

/** Starts the built daemon on free ports, and waits until it listens. Later flags win over these. Its state is its own. */
export async function startDaemon(args, options = {}) {
  const running = startRobobridge(['--host', '127.0.0.1', '--port', '0', '--web-port', '0', ...args], {
    env: { ...process.env, XDG_STATE_HOME: temporaryFolder() },
    ...options,
  });
  const port = Number((await running.printed(/RobWorld clients: \S+:(\d+)/))[1]);
  const webPort = Number((await running.printed(/web API: \S+:(\d+)/))[1]);
  const url = `http://127.0.0.1:${webPort}`;
  const api = (method, path, body) => fetch(url + path, { method, body: body && JSON.stringify(body) });
  const state = async () => (await api('GET', '/api/state')).json();
  const robot = async (name) => (await state()).robots.find((candidate) => candidate.name === name);
  return Object.assign(running, {
    port,
    webPort,
    url,
    api,
    state,
    robot,
    /** A line client that holds this robot, or with `{ observe: true }` reads it. */
    client: (name, clientOptions) => LineClient.to(port, name, clientOptions),
    /** Waits until this robot's device is in this state. */
    linkIs: (name, expected) =>
      eventually(
        async () => (await robot(name)).device?.state === expected,
        () => `${name} to be ${expected}:\n${running.stderr}`,
      ),
  });
}
