import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { makeSchemas } from '../../scripts/schemas.js';
import { projectPath } from '../support/processes.js';

const read = (path) => parse(readFileSync(projectPath(path), 'utf8'));
const validator = (name) => z.fromJSONSchema(read(`schemas/${name}.schema.json`));
const filesIn = (folder) =>
  readdirSync(projectPath(folder)).flatMap((name) => (name.endsWith('.json') ? `${folder}/${name}` : []));

describe('the JSON Schemas', () => {
  it('are those of today’s validators', () => {
    for (const [path, text] of makeSchemas()) {
      assert.ok(readFileSync(path, 'utf8') === text, `${path} is out of date. Run "npm run schemas".`);
    }
  });

  for (const [name, folder, mistakes] of [
    [
      'world',
      'worlds',
      [{}, [{ type: 'thymio2', name: 'T', x: 1 }], [{ type: 'tymio', name: 'T', x: 1, y: 1 }]],
    ],
    ['profile', 'devices', [{ axle: 5 }, { version: 1, axle: 0 }, { version: 1, axel: 5 }]],
    ['config', 'systemd', [{ port: -1 }, { sensors: 'both' }, { devices: [] }]],
  ]) {
    it(`take every shipped ${name}, and no mistaken one`, () => {
      const schema = validator(name);
      assert.ok(filesIn(folder).length > 0);
      for (const path of filesIn(folder)) assert.equal(schema.safeParse(read(path)).error, undefined, path);
      for (const mistake of mistakes) assert.ok(!schema.safeParse(mistake).success, JSON.stringify(mistake));
    });
  }
});
