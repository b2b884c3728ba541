import { record, type RecordOptions } from '../recording/record.js';
import { InputError } from '../support/errors.js';
import { MEGABYTE } from '../support/files.js';
import type { Configuration } from './config/configuration.js';
import type { DaemonContext } from './service.js';

export function storageOf(config: Configuration): RecordOptions {
  const { 'record-limit': limit, 'record-rotate': rotate, 'record-layout': layout } = config;
  const stray = (['record-limit', 'record-rotate', 'record-layout'] as const).find((name) => config[name]);
  if (stray && config.record === undefined) {
    throw new InputError(
      `${stray} does nothing while nothing is recorded. Add --record FOLDER, or leave it out.`,
    );
  }
  // Whoever types a flag sees a refusal at once. A file may be a service's, which must always be able to start.
  return { limit: limit && limit * MEGABYTE, rotate, layout, unattended: config.isFromFile('record') };
}

export async function recordRun({ config, session, log }: DaemonContext): Promise<void> {
  const storage = storageOf(config);
  if (config.record === undefined) return;
  const { path, status } = await record(session, config.record, storage);
  if (status.state === 'recording') log.info(`Recording to ${path}`);
}
