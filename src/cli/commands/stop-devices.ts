import assert from 'node:assert';
import { existsSync } from 'node:fs';
import type { CommandModule } from 'yargs';
import { Connector } from '../../devices/connector.js';
import { hardwareOf } from '../../devices/hardware.js';
import { sleep, systemClock as clock, within } from '../../support/clock.js';
import { Failure, InputError, messageOf } from '../../support/errors.js';
import { printable } from '../../support/text.js';
import { guardEndings } from '../../daemon/shutdown.js';
import { openLog } from '../../daemon/log.js';
import type { KnownDevice } from '../../daemon/state/device-note.js';
import { findKnownDevices } from '../../daemon/known-devices.js';

/** Seconds for all robots together. A call over Bluetooth serial may take ten. */
const TIME_LIMIT = 12;
const RETRY_AFTER = 0.25;

export const stopDevicesCommand: CommandModule<object, { config: string; 'state-dir': string | undefined }> =
  {
    command: 'stop-devices',
    describe: 'With no daemon running, reach the configured robots and stop them',
    builder: (parser) =>
      parser
        .options({
          config: {
            describe: 'The daemon’s configuration',
            type: 'string',
            demandOption: true,
            requiresArg: true,
          },
          'state-dir': {
            describe: 'The daemon’s state folder, if a flag named it',
            type: 'string',
            requiresArg: true,
          },
        })
        .parserConfiguration({ 'duplicate-arguments-array': false })
        .example('$0 stop-devices --config lab.json', 'After the daemon was killed'),
    async handler({ config, 'state-dir': stateFolder }) {
      const connector = new Connector({
        clock,
        openEmulated: () => assert.fail('an emulated robot ends with its daemon'),
      });
      // It also ends the process, which a link that hangs would keep alive.
      const end = guardEndings({ stopRobots: () => connector.close() });
      await stopDevices(connector, config, stateFolder).then(() => end(), end);
    },
  };

async function stopDevices(
  connector: Connector,
  config: string,
  stateFolder: string | undefined,
): Promise<void> {
  const log = openLog();
  const { reached, others, doubt } = findKnownDevices(config, stateFolder, log);
  const devices = [...reached, ...others].filter(({ spec }) => spec.address.kind !== 'emulated');
  const deadline = clock.now() + TIME_LIMIT;
  // After a crash an e-puck may be rolling, while its radio takes a moment to notice that the old link is dead.
  const mayBeRolling = (device: KnownDevice): boolean =>
    process.env.SERVICE_RESULT !== 'success' &&
    device.type !== undefined &&
    !hardwareOf(device.type).stopsByItself &&
    reached.includes(device);

  async function stop(device: KnownDevice): Promise<boolean> {
    const { spec, type } = device;
    try {
      const stopping = connector.stop(spec, type).then(() => true);
      if (!(await within(clock, deadline - clock.now(), stopping))) throw new Failure('no answer in time.');
      console.log(printable(`${spec.label}: stopped.`));
      return true;
    } catch (error) {
      if (!mayBeRolling(device)) {
        log.warn(`${spec.label}: ${messageOf(error)}`);
      } else if (clock.now() + 2 * RETRY_AFTER < deadline) {
        return sleep(clock, RETRY_AFTER).then(() => stop(device));
      } else {
        log.error(`${spec.label}: ${messageOf(error)} This e-puck may still be moving. Pick it up.`);
      }
      return false;
    }
  }

  const missed = (await Promise.all(devices.map(stop))).filter((stopped) => !stopped).length;
  if (missed > 0) throw new Failure(`${missed} of ${devices.length} devices could not be reached.`);
  if (doubt) throw new InputError(doubt);
  if (stateFolder !== undefined && !existsSync(stateFolder)) {
    throw new InputError(
      `There is no state folder ${stateFolder}, so only the configured robots were tried.`,
    );
  }
  if (devices.length === 0) console.log('There is no real robot to stop.');
}
