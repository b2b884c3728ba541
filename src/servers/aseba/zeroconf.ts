import { InputError } from '../../support/errors.js';
import { Announcer, EVERY_ADDRESS, listenedAddresses, LOOPBACK } from '../announcer.js';
import type { ServerContext } from '../context.js';
import type { Advertise } from './server.js';

const THYMIO_PRODUCT_ID = 8;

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
