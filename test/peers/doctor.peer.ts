import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import jpeg from 'jpeg-js';
import { afterTest, runRobobridge } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';

describeWithPeers('robobridge doctor, with ffmpeg', () => {
  it('takes a frame from a camera, and says why none came without showing the password', async () => {
    const { data } = jpeg.encode({ width: 64, height: 48, data: Buffer.alloc(64 * 48 * 4, 200) });
    const head = `--frame\r\nContent-Type: image/jpeg\r\nContent-Length: ${data.length}\r\n\r\n`;
    const part = Buffer.concat([Buffer.from(head), data, Buffer.from('\r\n')]);
    const server = createServer(({ url }, response) => {
      if (url !== '/stream') return void response.writeHead(404).end();
      response.writeHead(200, { 'Content-Type': 'multipart/x-mixed-replace; boundary=frame' });
      const timer = setInterval(() => response.write(part), 30);
      response.on('close', () => clearInterval(timer));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => server.close());
    const examine = (path) => {
      const camera = `http://ada:s3cret@127.0.0.1:${server.address().port}${path}`;
      return runRobobridge(['doctor', '--port', '0', '--web-port', '0', '--camera', camera]);
    };

    assert.match((await examine('/stream')).stdout, /^ok +Camera .*gives frames of 64 x 48 pixels/m);
    const { status, stdout } = await examine('/typo');
    assert.match(stdout, /^PROBLEM +Camera .*gives no frame: .*404/m);
    assert.deepEqual([status, stdout.includes('s3cret')], [1, false]);
  });
});
