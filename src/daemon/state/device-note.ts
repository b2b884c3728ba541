import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { z } from 'zod';
import type { DeviceSpec } from '../../devices/address.js';
import type { DeviceType } from '../../devices/device.js';
import type { Session } from '../../session/session.js';
import { Failure } from '../../support/errors.js';
import { MEGABYTE, readText } from '../../support/files.js';
import { StateWriter } from './writer.js';

const FILE = 'devices.json';

export interface KnownDevice {
  readonly spec: DeviceSpec;
  readonly type: DeviceType | undefined;
}

const NOTE_SCHEMA = z.object({
  version: z.literal(1),
  devices: z.array(
    z.looseObject({
      spec: z.looseObject({ label: z.string(), address: z.looseObject({ kind: z.string() }) }),
    }),
  ),
});

/**
 * Writes down each robot that the daemon has reached, with its type and profile.
 * So `stop-devices` finds it, whatever has become of the user's files since.
 */
export function keepDeviceNote(session: Session, folder: string): void {
  const {
    bridge,
    devices: { fleet },
    log,
  } = session;
  const writer = new StateWriter('The list of robots', log);
  session.onClose(() => writer.untilWritten());
  let written: string | undefined;

  function write(): void {
    const devices = bridge.robots.flatMap(({ physical }): KnownDevice[] =>
      physical?.device.lastDriver ? [{ spec: physical.device.spec, type: physical.device.type }] : [],
    );
    const text = JSON.stringify({ version: 1, devices });
    if (text !== written) writer.write(join(folder, FILE), (written = text));
  }

  // Not at once: a second daemon that is about to find its ports taken must leave the first one's note.
  bridge.once('tick', write);
  bridge.on('event', ({ kind }) => kind === 'link' && write());
  // A robot that a reload has removed may be someone else's by the time that this daemon ends.
  fleet.on('unbound', write);
}

export function readDeviceNote(folder: string): KnownDevice[] {
  const path = join(folder, FILE);
  if (!existsSync(path)) return [];
  const faults: ParseError[] = [];
  const written: unknown = parse(readText(path, MEGABYTE), faults);
  const note = NOTE_SCHEMA.safeParse(faults.length > 0 ? undefined : written).data;
  if (note) return note.devices as unknown as KnownDevice[];
  throw new Failure(`${path}, the last daemon’s list of robots, is damaged or from a newer robobridge.`);
}
