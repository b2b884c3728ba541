import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const OPEN_FLOOR = { angle: 0, groundSensorValues: [940, 940], proximitySensorValues: [0, 0, 0, 0, 0, 0, 0] };

/** Runs an example against a server that gives these replies and then hangs up. */
async function runAgainst(replies, example = 'sumo') {
  const requests = [];
  const server = createServer((socket) => {
    createInterface({ input: socket }).on('line', (line) => {
      const reply = replies[requests.push(JSON.parse(line)) - 1];
      if (reply) socket.write(`${JSON.stringify(reply)}\n`);
      else socket.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const path = fileURLToPath(new URL(`../../examples/${example}.js`, import.meta.url));
  const args = [path, 'Thymio-02', `127.0.0.1:${server.address().port}`];
  const ending = await new Promise((resolve) => {
    execFile(process.execPath, args, (error, stdout, stderr) => resolve({ status: error?.code, stderr }));
  });
  server.close();
  return { requests, ...ending };
}

describe('the example client', () => {
  it('takes the named robot, reads and drives in turn, and says when the server goes', async () => {
    const { requests, status, stderr } = await runAgainst([{ type: 'thymio2' }, OPEN_FLOOR, {}]);
    assert.deepEqual(requests, [
      { connect: 'Thymio-02' },
      { cmd: 'getSensors' },
      { cmd: 'setSpeed', leftSpeed: 11, rightSpeed: 11 },
      { cmd: 'getSensors' },
    ]);
    assert.equal(status, 1);
    assert.match(stderr, /^Thymio-02 at .*: the server closed the connection\n$/);
  });

  it('plays the samples of matches too, which ask for the time', async () => {
    for (const example of ['reach', 'collect']) {
      const { requests } = await runAgainst([{ type: 'thymio2' }, { ...OPEN_FLOOR, pos: [20, 50] }], example);
      assert.ok(requests[2]?.leftSpeed + requests[2]?.rightSpeed > 0, example);
    }
  });

  it('leaves a robot of another type alone', async () => {
    const { requests, stderr } = await runAgainst([{ type: 'epuck' }]);
    assert.equal(requests.length, 1);
    assert.match(stderr, /its type is epuck/);
  });

  it("prints the server's refusal in one line", async () => {
    const { status, stderr } = await runAgainst([{ error: 'it is busy' }]);
    assert.equal(status, 1);
    assert.match(stderr, /^Thymio-02 at .*: it is busy\n$/);
  });
});
