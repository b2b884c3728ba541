import type { CommandModule } from 'yargs';
import { findRecordings } from '../../recording/find-recordings.js';
import { openReplay } from '../../recording/replay.js';
import { Access, isLoopback } from '../../servers/access.js';
import { formatEndpoint } from '../../servers/listen.js';
import { startWebServer } from '../../servers/web/server.js';
import { systemClock as clock } from '../../support/clock.js';
import { guardEndings } from '../../daemon/shutdown.js';
import { flags } from '../flags.js';
import { openLog } from '../../daemon/log.js';
import { readSettings } from '../../daemon/config/settings.js';

export const replayCommand: CommandModule<object, { file: string; paused: boolean }> = {
  command: 'replay <file>',
  describe: 'Show a recording in the viewer; no device is touched',
  builder(parser) {
    parser.options(flags(['web-host', 'web-port', 'web-token', 'allow-origin', 'log-level']));
    return parser
      .positional('file', {
        describe: 'An MCAP file that --record wrote, or a folder to show the newest of',
        type: 'string',
        demandOption: true,
      })
      .option('paused', { describe: 'Wait at the first moment', type: 'boolean', default: false })
      .example('$0 replay run.mcap --web-port 44481', 'Look at a run while the daemon has the usual port');
  },
  async handler(given) {
    const settings = readSettings(given);
    const { 'web-host': host, 'web-port': port, 'web-token': token } = settings;
    const log = openLog(settings['log-level']);
    const access = new Access({ allowOrigin: settings['allow-origin'] });
    const file = (await findRecordings(given.file)).at(-1) ?? given.file;
    const replay = await openReplay(file, clock, log);
    const web = await startWebServer({
      source: replay,
      playback: replay,
      host,
      port,
      token,
      access,
      clock,
      log,
    });
    guardEndings({ stopRobots: () => Promise.resolve(), tidyUp: () => web.close() });
    replay.setPaused(given.paused);
    if (!isLoopback(host) && token === undefined) {
      log.warn('The viewer can only look: off loopback, pause, seek and speed need --web-token.');
    }
    log.info(`Replaying ${file}, from ${replay.start} s to ${replay.end} s.`);
    log.info(`Viewer and web API: http://${formatEndpoint({ host, port: web.port })}/`);
  },
};
