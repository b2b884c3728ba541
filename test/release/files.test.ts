// Recordings, profiles, the saved game and the state folder are in the tests named version-1.
import assert from 'node:assert/strict';
import { runRobobridge } from '../support/processes.js';
import { fixture, fixtureText } from './release.js';

/** `value` without the fields that `model` lacks. */
function asFarAs(model, value) {
  if (typeof model !== 'object' || !model || typeof value !== 'object' || !value) return value;
  if (Array.isArray(value)) return value.map((item, at) => asFarAs(model[at], item));
  return Object.fromEntries(Object.keys(model).map((key) => [key, asFarAs(model[key], value[key])]));
}

describe("the first release's files", () => {
  for (const world of ['lab.json', 'lab-checked.json']) {
    it(`${world} is the world that its check --json printed`, async () => {
      const { status, stdout } = await runRobobridge(['check', fixture(world), '--json']);
      assert.deepEqual([status, JSON.parse(stdout)], [0, JSON.parse(fixtureText('lab-checked.json'))]);
    });
  }

  it('a run without noise gives the same paths, pushes, readings and trains, to the last digit', async () => {
    const args = ['console', '--world', fixture('lab.json'), '--no-noise'];
    const { stdout } = await runRobobridge(args, { input: fixtureText('console.txt') });
    const [before, now] = [fixtureText('console-output.txt'), stdout].map((text) =>
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    );
    assert.deepEqual(asFarAs(before, now), before);
  });

  it('the configuration that its install-service wrote is valid', async () => {
    const { status, stderr } = await runRobobridge(['check', fixture('service-config.json')]);
    assert.deepEqual([status, stderr], [0, '']);
  });
});
