import assert from 'node:assert';
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { CommandModule } from 'yargs';
import { parseDeviceSpec } from '../../devices/address.js';
import { calibrate } from '../../devices/calibration.js';
import { Connector } from '../../devices/connector.js';
import type { Driver } from '../../devices/driver.js';
import { suggestedType } from '../../devices/identification.js';
import { isPlausible, type Profile, profileFile } from '../../devices/profile.js';
import { systemClock as clock } from '../../support/clock.js';
import { Failure, InputError, messageOf } from '../../support/errors.js';
import { writeAtomically } from '../../support/files.js';
import { printable, quote } from '../../support/text.js';
import { interview } from '../calibration/interview.js';
import { Mover } from '../calibration/moves.js';
import { EmulatedLinks } from '../../devices/emulation/emulated-links.js';
import { guardEndings } from '../../daemon/shutdown.js';
import { openLog } from '../../daemon/log.js';

export const calibrateCommand: CommandModule<object, { address: string; output: string | undefined }> = {
  command: 'calibrate <address>',
  describe: 'Measure a robot’s wheel scale, trim and axle into a profile',
  builder: (parser) =>
    parser
      .positional('address', { describe: 'As for --device', type: 'string', demandOption: true })
      .option('output', {
        describe: 'The new profile (default calibrated.json)',
        type: 'string',
        requiresArg: true,
      })
      .example('$0 calibrate /dev/ttyACM0 --output thymio-3.json', 'Measure the Thymio on that port'),
  async handler({ address, output = firstFreeName() }) {
    const spec = parseDeviceSpec(address);
    checkCanCreate(output);
    const connector = new Connector({
      clock,
      log: openLog(),
      async openEmulated() {
        const type = suggestedType(spec) ?? assert.fail('an emulated device has a type');
        return (await new EmulatedLinks(clock).make(spec, type, 1)).cable.open();
      },
    });
    let driver: Driver | undefined;
    let isOver = false;
    const end = guardEndings({
      beforeSuspension: () => void end(),
      async stopRobots() {
        const wasInterrupted = !isOver;
        await driver?.close();
        await connector.close();
        if (wasInterrupted) throw new Failure('The calibration was interrupted. Nothing was written.');
      },
    });

    async function measure(): Promise<void> {
      driver = await connector.connect(spec, spec.profile?.robot).catch((error: unknown) => {
        throw new Failure(`${spec.label}: ${messageOf(error)}`);
      });
      const { profile } = driver;
      const mover = new Mover(driver, clock, spec.edgeStop ?? true);
      const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
      const measured = await interview(
        { say: (text) => process.stderr.write(text), lines },
        mover,
        profile.axle,
      );
      save(output, { ...profile, ...calibrate(profile, measured) });
      const device = `${spec.label}${spec.label.includes('?') ? '&' : '?'}profile=${resolve(output)}`;
      console.log(printable(`Wrote ${output}. Use it with --device '${device.replaceAll("'", "'\\''")}'`));
    }
    await measure()
      .finally(() => (isOver = true))
      .then(() => end(), end);
  },
};

function firstFreeName(): string {
  let name = 'calibrated.json';
  for (let count = 2; existsSync(name); count++) name = `calibrated-${count}.json`;
  return name;
}

/** Before the robot moves, so that no measurement is made in vain. */
function checkCanCreate(path: string): void {
  if (/^$|[?&]|\/$/.test(path))
    throw new InputError(
      `--output is ${quote(path)}, but it must be a file’s name without ? or &, so that --device can name it.`,
    );
  if (existsSync(path))
    throw new InputError(`${path} exists, and is never overwritten. Name another --output.`);
  try {
    accessSync(`${dirname(path)}/`, constants.W_OK);
  } catch (error) {
    throw new InputError(`${path} cannot be written (${messageOf(error)}). Name another --output.`);
  }
}

function save(path: string, profile: Profile): void {
  const figures = `Wheel scale ${profile.wheelScale} cm/s per unit, trim ${profile.trim}, axle ${profile.axle} cm.`;
  if (!isPlausible(profile)) {
    throw new Failure(`${figures} No robot is like that, so nothing was written. Measure again.`);
  }
  console.log(`\n${figures}`);
  writeAtomically(path, `${JSON.stringify(profileFile(profile), null, 2)}\n`, 'refuse');
}
