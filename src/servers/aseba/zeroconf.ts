import { Bonjour } from 'bonjour-service';
import { InputError, messageOf } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import { Announcer, EVERY_ADDRESS, listenedAddresses, LOOPBACK } from '../announcer.js';
import type { ServerContext } from '../context.js';
import type { Advertise } from './server.js';

/** A DNS label holds 63 bytes, and a dot would end it. */
const LONGEST_NAME = 50;
const THYMIO_PRODUCT_ID = '8';

/** Announces Thymios as `_aseba._tcp`, which is the only way in which Thymio Suite finds a target. */
export function zeroconf(log: Log): Advertise {
  const bonjour = new Bonjour({}, (error: unknown) =>
    log.warn(`--advertise does not work: ${messageOf(error)}`),
  );
  return (robotName, nodeId, port) => {
    const label = Buffer.from(robotName.replaceAll('.', '-')).toString('utf8', 0, LONGEST_NAME);
    const txt = {
      txtvers: '1',
      type: 'Thymio II',
      protovers: '5',
      ids: String(nodeId),
      pids: THYMIO_PRODUCT_ID,
    };
    // The port keeps the names of two daemons apart.
    const service = bonjour.publish({ name: `${label} (${port})`, type: 'aseba', port, txt, probe: false });
    return service.stop as () => void;
  };
}

/** Announces Thymios as `_aseba._tcp`, which is the only way in which Mobsya's device manager finds a target. */
export async function advertiseTargets(host: string, context: ServerContext): Promise<Advertise> {
  const { access, session, log } = context;
  let addresses = await listenedAddresses(host);
  if (addresses.length === 0)
    throw new InputError(
      `--advertise needs an IPv4 address, but the host is ${host}. Give --host 127.0.0.1.`,
    );
  // A device manager on this machine comes from the address that it was told, which must be allowed to drive.
  const barred = session.devices.fleet.devices.length > 0 && addresses.find((each) => !access.mayMove(each));
  if (barred && EVERY_ADDRESS.includes(host)) addresses = [LOOPBACK];
  else if (barred) log.warn(`Thymio Suite on this machine can move real robots only with --allow ${barred}.`);

  const announcer = new Announcer(addresses, context);
  return (name, nodeId, port) => {
    const txt = { txtvers: 1, type: 'Thymio II', protovers: 5, ids: nodeId, pids: THYMIO_PRODUCT_ID };
    return announcer.announce({ name, type: 'aseba', port, txt });
  };
}
