import { languageOf, loadLanguage } from '../../../src/programs/compile.js';
import { Session } from '../../../src/session/session.js';
import { recordingLog } from '../../support/rig.js';
import { thymio, worldOf } from '../../support/worlds.js';

export const python = () => loadLanguage(languageOf({ language: 'python' }));

/** Starts a program on a robot of any session. */
export async function startOn(session, name, text) {
  const { programs } = session;
  const program = programs.load(name, programs.compile(name, await python(), { text }));
  program.run();
  return {
    program,
    printed: () => program.inspect().output.map(({ text }) => text),
    variables: () => program.inspect().variables,
    robot: session.bridge.robot(name),
  };
}

/** Runs a program in lockstep for a while, on the robot A. */
export async function run(text, seconds = 1, { elements = [thymio('A', 50, 50)], ...options } = {}) {
  const session = new Session(worldOf(elements), {
    log: recordingLog(),
    lockstep: true,
    noise: false,
    ...options,
  });
  const started = await startOn(session, 'A', text);
  session.advance(seconds);
  return { session, ...started };
}
