import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PDFDocument } from 'pdf-lib';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually, runRobobridge, temporaryFolder } from '../support/processes.js';
import { thymio } from '../support/worlds.js';

const withoutPrograms = () => ({ env: { ...process.env, PATH: temporaryFolder() } });

describe('the camera’s commands and options', () => {
  it('tracks an emulated robot without ffmpeg, keeps the picture behind the token, and records none', async () => {
    const recording = join(temporaryFolder(), 'run.mcap');
    const args = ['--world', 'sumo.json', '--device', 'emulated?slip=5%', '--camera', 'emulated'];
    const daemon = await startDaemon(
      [...args, '--web-token', 'word', '--record', recording],
      withoutPrograms(),
    );
    await daemon.printed(/The camera emulated tracks the table/);
    await eventually(async () => (await daemon.state()).camera.markers[4]?.corners);

    for (const name of ['picture.jpg', 'projected'])
      assert.equal((await daemon.api('GET', `/api/camera/${name}`)).status, 401);
    const picture = await eventually(async () => {
      const reply = await fetch(`${daemon.url}/api/camera/picture.jpg`, {
        headers: { Authorization: 'Bearer word' },
      });
      return reply.ok && Buffer.from(await reply.arrayBuffer());
    });
    assert.ok(picture.includes('JFIF'));
    const status = await runRobobridge(['status', '--web-port', String(daemon.webPort)]);
    assert.match(status.stdout, /Camera emulated: .*5 of 5 markers seen, fit error 0\.0\d cm\./);
    assert.equal(await daemon.stop(), 0);
    assert.ok(readFileSync(recording).length < 1e6 && !readFileSync(recording).includes('JFIF'));
  });

  for (const [args, status, pattern] of [
    [
      ['--camera', '/dev/video99', '--camera-height', '180'],
      1,
      /ffmpeg, which is not installed.*apt install ffmpeg/,
    ],
    [['--camera', '/dev/video99'], 2, /--camera-height is missing/],
    [['--camera', 'emulated', '--camera-height', '1.8'], 2, /in centimetres/],
    [['--camera-delay', '0.1'], 2, /--camera-delay does nothing without --camera/],
  ]) {
    it(`refuses ${args.join(' ')}`, async () => {
      const ports = ['--port', '0', '--web-port', '0'];
      const result = await runRobobridge(['--world', 'sumo.json', ...ports, ...args], withoutPrograms());
      assert.match(result.stderr, pattern);
      assert.equal(result.status, status);
    });
  }

  it('writes the sheets for any name, over older sheets, and never over any other file', async () => {
    const [world, pdf] = [worldFile([thymio('机器人\n)', 50, 50)]), join(temporaryFolder(), 'sheets.pdf')];
    await runRobobridge(['markers', '--world', 'sumo.json', '--output', pdf]);
    const written = await runRobobridge(['markers', '--world', world, '--output', pdf]);
    assert.match(written.stdout, /a plan and 5 markers, on 5 pages/);
    assert.match(written.stderr, /the font lacks its letters/);
    assert.equal((await PDFDocument.load(readFileSync(pdf))).getPageCount(), 5);

    const thesis = join(temporaryFolder(), 'thesis.pdf');
    writeFileSync(thesis, await (await PDFDocument.create()).save());
    // Sheets that someone has written notes on, and saved with another program.
    writeFileSync(pdf, await (await PDFDocument.load(readFileSync(pdf))).save());
    for (const path of [world, thesis, pdf]) {
      const bytes = readFileSync(path);
      const refused = await runRobobridge(['markers', '--world', world, '--output', path]);
      assert.deepEqual([refused.status, readFileSync(path)], [2, bytes]);
      assert.match(refused.stderr, /never overwritten/);
    }
  });
});
