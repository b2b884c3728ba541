import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { loadProfile, profileFile, shippedProfileNames } from '../../src/devices/profile.js';
import { InputError } from '../../src/support/errors.js';
import { temporaryFolder } from '../support/processes.js';

describe('a --device text', () => {
  for (const [text, robot, address] of [
    ['/dev/ttyACM0', undefined, { kind: 'serial', path: '/dev/ttyACM0' }],
    [
      'My robot=/dev/serial/by-path/pci-0:1.0',
      'My robot',
      { kind: 'serial', path: '/dev/serial/by-path/pci-0:1.0' },
    ],
    ['pty/a?sensors=real', undefined, { kind: 'serial', path: '/lab/pty/a' }],
    ['a=b=tcp://[::1]:33333', 'a=b', { kind: 'tcp', host: '::1', port: 33333 }],
    ['tcp://robot.local:80/', undefined, { kind: 'tcp', host: 'robot.local', port: 80 }],
    ['E=ble:02:00:00:00:00:01', 'E', { kind: 'ble', addressOrName: '02:00:00:00:00:01' }],
    ['R=192.168.1.1:1000', 'R', { kind: 'tcp', host: '192.168.1.1', port: 1000 }],
    ['localhost:33333', undefined, { kind: 'tcp', host: 'localhost', port: 33333 }],
    ['R=tcp:host=localhost;port=33333', 'R', { kind: 'tcp', host: 'localhost', port: 33333 }],
    ['tcp:localhost;33333', undefined, { kind: 'tcp', host: 'localhost', port: 33333 }],
    ['ser:device=/dev/ttyACM0;baud=115200', undefined, { kind: 'serial', path: '/dev/ttyACM0' }],
    ['./localhost:1', undefined, { kind: 'serial', path: '/lab/localhost:1' }],
    ['COM3', undefined, { kind: 'serial', path: 'COM3' }],
    ['R=com12:', 'R', { kind: 'serial', path: 'COM12' }],
    ['ser:device=\\\\.\\COM12', undefined, { kind: 'serial', path: 'COM12' }],
    ['./COM3', undefined, { kind: 'serial', path: '/lab/COM3' }],
    ['Emulated', undefined, { kind: 'emulated' }],
  ]) {
    it(`can be ${text}`, () => {
      const spec = parseDeviceSpec(text, '/lab');
      assert.deepEqual([spec.robot, spec.address], [robot, address]);
    });
  }

  it('has settings', () => {
    const spec = parseDeviceSpec('/dev/a?node=40000&sensors=merged&edge=off&profile=thymio2-wireless');
    const found = [spec.label, spec.node, spec.sensors, spec.edgeStop, spec.profile.pollRate];
    assert.deepEqual(found, ['/dev/a?node=40000', 40000, 'merged', false, 10]);
  });

  it('forgives letter case and spaces in its settings', () => {
    assert.deepEqual(
      parseDeviceSpec('/dev/a?Sensors=MERGED& EDGE = Off&profile=EPUCK', '/lab'),
      parseDeviceSpec('/dev/a?sensors=merged&edge=off&profile=epuck'),
    );
  });

  it('gives an emulated robot slip and a mismatch, as fractions or percentages', () => {
    const { slip, mismatch } = parseDeviceSpec('emulated?slip=2%&mismatch=-0.01');
    assert.deepEqual([slip, mismatch], [0.02, -0.01]);
  });

  for (const [text, message] of [
    ['10:00:E8:C5:61:C9', /write ble:10:00:E8:C5:61:C9.*rfcomm bind/],
    ['192.168.1.1', /tcp:\/\/192.168.1.1:PORT/],
    ['tcp:33333', /tcp:\/\/HOST:PORT/],
    ['ser:name=Thymio-II', /Aseba’s own tools.*\/dev\/ttyACM0/],
    ['R=ser:name=Thymio-II', /Aseba’s own tools/],
    ['emulated?slip=2', /from 0 to 0.5, or a percentage/],
    ['/dev/a?slip=0.1', /only an emulated robot/],
    ['', /is no address/],
    ['emulator', /Did you mean "emulated"/],
    ['tcp://host', /tcp:\/\/HOST:PORT/],
    ['tcp://host:70000', /is no address/],
    ['=/dev/a', /no robot name/],
    ['/dev/a?sensor=real', /Did you mean "sensors"/],
    ['/dev/a?sensors=both', /world or merged or real/],
    ['/dev/a?node=0', /from 1 to 65534/],
    ['/dev/a?node=1&node=2', /twice/],
    ['/dev/a?profile=thymio', /Did you mean "thymio2"/],
  ]) {
    it(`cannot be "${text}"`, () => assert.throws(() => parseDeviceSpec(text), { message, exitStatus: 2 }));
  }

  it('is either understood or refused, whatever it holds', () => {
    const piece = fc.constantFrom(
      '=',
      '?',
      '&',
      '/',
      ':',
      'tcp://',
      'ble:',
      'node',
      'profile',
      'emulated',
      '1',
      '%',
      ' ',
      '\0',
    );
    const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      try {
        return parseDeviceSpec(pieces.join('')).label !== '';
      } catch (error) {
        return error instanceof InputError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('a profile', () => {
  function load(text) {
    const path = join(temporaryFolder(), 'mine.json');
    writeFileSync(path, text);
    return loadProfile(path);
  }

  it('extends a shipped one', () => {
    const { axle, wheelScale, pollRate } = load(
      '{"version": 1, "extends": "thymio2-wireless", "axle": "9.5", /* ruler */}',
    );
    assert.deepEqual([axle, wheelScale, pollRate], [9.5, 0.033, 10]);
  });

  it('is written so that it reads back the same', () => {
    for (const name of shippedProfileNames()) {
      const profile = { ...loadProfile(name), trim: 0.01, motorLag: 0.2 };
      assert.deepEqual({ ...load(JSON.stringify(profileFile(profile))), name }, profile);
    }
  });

  for (const [text, message] of [
    ['{"version": 1,\n "extends": "thymio2", "axel": 9}', /mine.json:2:24: .*Did you mean "axle"/],
    ['{"version": 1, "extends": "thymio"}', /mine.json:1:27: .*Did you mean "thymio2"/],
    ['{"version": 1, "axle": 9}', /"wheelScale" is missing/],
    ['{"version": 3, "extends": "thymio2"}', /"version" is 3, but it must be 1 or 2/],
    ['{"version": 1, "extends": "thymio2", "axle": 94}', /"axle" is 94, but it must be at most 50/],
  ]) {
    it(`is refused with ${message.source}`, () =>
      assert.throws(() => load(text), { message, exitStatus: 2 }));
  }
});
