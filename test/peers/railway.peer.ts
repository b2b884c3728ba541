import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Game } from '../../src/railway/game.js';
import { canBeActivated } from '../../src/railway/level.js';
import { parseLevel } from '../../src/railway/parse-level.js';
import { Refusal } from '../../src/support/errors.js';
import { Random } from '../../src/support/random.js';
import { distanceOffTrack, play } from '../railway/levels.js';
import { assertNear } from '../support/assertions.js';
import { runRobobridge, temporaryFolder } from '../support/processes.js';
import { describeWithPeers, sharedPath } from '../support/shared.js';

const casePath = (relative) => sharedPath(`railway-cases/${relative}`);
const read = (relative) => readFileSync(casePath(relative), 'utf8');

/** Takes a transcript apart into what can be compared although the motion differs. */
function dissect(transcript) {
  const [replies, events, targets] = [[], [], new Map()];
  for (const line of transcript.trimEnd().split(/\r?\n/)) {
    const [, train, target] = /^(Train\d+) \| (.*)/.exec(line) ?? [];
    if (train) {
      const seen = targets.get(train) ?? [];
      targets.set(train, seen.at(-1) === target ? seen : [...seen, target]);
    } else if (/^(Color: |EXPLODE|MAP_COMPLETED)/.test(line)) {
      events.push(line);
    } else if (line !== '') {
      replies.push(line.replace(/pos = \(.*?\)/, 'pos = (moving)'));
    }
  }
  return { replies, events, targets };
}

const assertPrefix = (expected, ours = []) => assert.deepEqual(ours.slice(0, expected.length), expected);

describeWithPeers('the railway beside the original game', () => {
  for (const input of readdirSync(casePath('input'))) {
    it(`agrees with ${input}`, async () => {
      const cwd = temporaryFolder();
      cpSync(casePath('levels'), join(cwd, 'levels'), { recursive: true });
      const commands = `${read(`input/${input}`)
        .trimEnd()
        .replace(/\nexit$/, '')}\nstep 10\n`;
      const { status, stdout } = await runRobobridge(['console'], { cwd, input: commands });
      const [ours, expected] = [stdout, read(`output/${input.replace(/\.in$/, '.out')}`)].map(dissect);
      assert.equal(status, 0);
      assert.deepEqual(ours.replies, expected.replies);
      assertPrefix(expected.events, ours.events);
      for (const [train, targets] of expected.targets) assertPrefix(targets, ours.targets.get(train));
    });
  }

  for (const name of ['level_1.xml', 'level_2.xml']) {
    it(`runs ${name} for 5,000 steps with every part on its track, left alone and played at random`, () => {
      const level = parseLevel(read(`levels-final/${name}`), name);
      let stepsUnderground = 0;
      for (let seed = 0; seed < 12; seed++) {
        const game = new Game(level, { cart: { length: 56, width: 18 }, collisionsHalt: false });
        const random = new Random(seed);
        const levers = game.track.nodes.filter(canBeActivated);
        const pull = (lever) => {
          try {
            game.activate(lever);
          } catch (error) {
            assert.ok(error instanceof Refusal);
          }
        };
        if (seed > 0) levers.filter(({ type }) => type !== 'switch').forEach(pull);
        const switches = levers.filter(({ type }) => type === 'switch');
        play(game, 5000, () => {
          if (seed > 0 && random.chance(0.05)) pull(switches[Math.floor(random.uniform(0, switches.length))]);
          for (const train of game.trains) {
            for (const part of train.parts) assertNear(distanceOffTrack(game, train, part), 0, 1e-6);
            if (train.parts[0]?.underground) stepsUnderground++;
          }
        });
      }
      assert.ok(stepsUnderground > 0);
    });
  }
});
