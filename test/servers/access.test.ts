import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { Access } from '../../src/servers/access.js';

describe('access', () => {
  it('is for loopback and the allowed ranges, in either address family', () => {
    const access = new Access({ allow: ['192.168.1.0/24', '10.0.0.7', 'fd00::/8'] });
    const allowed = [
      '127.0.0.2',
      '::1',
      '::ffff:127.0.0.1',
      '192.168.1.9',
      '::ffff:192.168.1.9',
      '10.0.0.7',
      'fd00::5',
    ];
    const refused = ['192.168.2.9', '10.0.0.8', 'fe80::1', '', undefined];
    assert.deepEqual(
      [...allowed, ...refused].filter((address) => access.mayMove(address)),
      allowed,
    );
  });

  it('knows this machine’s names from those that another site could point at it', () => {
    const own = [
      'localhost:44480',
      'LOCALHOST.',
      '127.0.0.1',
      '[::1]:80',
      '192.168.1.5:1',
      `${hostname()}.local:1`,
    ];
    const foreign = [
      'example.org',
      'localhost.example.org',
      '127.0.0.1.example.org',
      'a@localhost',
      '',
      undefined,
    ];
    assert.deepEqual(
      [...own, ...foreign].filter((host) => new Access().isOwnHost(host)),
      own,
    );
  });

  it('keeps the origin of local files apart from sites, since any page can claim it', () => {
    const access = new Access({ allowOrigin: ['null'] });
    const trusting = (access) =>
      ['web', 'robworld', 'tdm'].filter((port) => !access.originFault({ origin: 'null' }, port));
    assert.deepEqual([trusting(access), trusting(new Access())], [['tdm'], []]);
  });

  it('refuses what is no range or site', () => {
    for (const range of ['lab', '10.0.0.0/33', '10.0.0.0/', '']) {
      assert.throws(() => new Access({ allow: [range] }), /like 192.168.1.0\/24/);
    }
    for (const site of ['*', 'snap.berkeley.edu', 'about:blank']) {
      assert.throws(() => new Access({ allowOrigin: [site] }), /like https:/);
    }
  });
});
