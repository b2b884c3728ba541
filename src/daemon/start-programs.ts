import { programRoutes } from '../servers/web/routes/programs.js';
import { messageOf } from '../support/errors.js';
import type { DaemonContext, Service } from './service.js';

/** The programs that robots get at the start, and the routes by which they get others. */
export async function servePrograms(context: DaemonContext): Promise<Service> {
  const { config, session, bridge } = context;
  const routes = programRoutes(context);
  const isWanted = (): boolean =>
    config.programs.length > 0 || bridge.world.robots.some(({ program }) => program);
  const give = async (): Promise<void> =>
    (await import('../program-files/start.js')).giveStartPrograms(session, config.programs);

  // The compiler is loaded only once a world needs it.
  const giveIfWanted = (): void => {
    if (!isWanted()) return;
    bridge.off('world', giveIfWanted);
    give().catch((error: unknown) =>
      context.log.error(`A program could not be started: ${messageOf(error)}`),
    );
  };
  if (isWanted()) await give();
  else bridge.on('world', giveIfWanted);
  return { routes };
}
