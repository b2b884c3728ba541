import { record } from '../../session/record.js';
import type { DaemonContext } from './service.js';

export async function recordRun({ config, session, log }: DaemonContext): Promise<void> {
  if (config.record !== undefined) log.info(`Recording to ${(await record(session, config.record)).path}`);
}
