import { Bonjour } from 'bonjour-service';
import { messageOf } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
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
