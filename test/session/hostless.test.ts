import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { Session } from '../../src/session/session.js';
import { projectPath } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { box, epuck, thymio, worldOf } from '../support/worlds.js';

describe('a session without its host', () => {
  it('bundles for a browser, and runs there as it does here', async () => {
    // For a browser, esbuild refuses every module of Node's.
    const { outputFiles } = await build({
      entryPoints: [projectPath('src/session/session.ts')],
      ...{ bundle: true, write: false, platform: 'browser', globalName: 'bundled', logLevel: 'silent' },
    });
    const browser = { TextEncoder, TextDecoder, performance, setTimeout, clearTimeout };
    const bundled = runInNewContext(`${outputFiles[0].text}; bundled`, browser);
    const world = worldOf([thymio('A', 50, 50), epuck('B', 90, 52, 180), box(60, 60, 5, 5, 50)], {
      contacts: 'grip',
    });
    const [there, here] = [bundled.Session, Session].map((Kind) => {
      const session = new Kind(world, { log: recordingLog(), lockstep: true });
      for (const name of ['A', 'B'])
        session.bridge.take(name, { label: 'test', kind: 'console' }).setSpeed({ left: 9, right: 10 });
      session.advance(5);
      return JSON.stringify(session.bridge.state());
    });
    assert.equal(there, here);
    assert.ok(JSON.parse(there).robots[0].pos[0] > 65);
  });
});

describe('the source', () => {
  it('has no circle of imports', async () => {
    const { metafile } = await build({
      entryPoints: [projectPath('src/cli/main.ts'), projectPath('src/index.ts')],
      ...{
        bundle: true,
        write: false,
        platform: 'node',
        format: 'esm',
        packages: 'external',
        outdir: 'none',
        metafile: true,
      },
    });
    const cleared = new Set();
    const visit = (file, path) => {
      assert.ok(!path.includes(file), [...path.slice(path.indexOf(file)), file].join(' -> '));
      if (cleared.has(file)) return;
      for (const next of metafile.inputs[file]?.imports ?? []) visit(next.path, [...path, file]);
      cleared.add(file);
    };
    for (const file of Object.keys(metafile.inputs)) visit(file, []);
  });
});
