import { Decoder, encode } from '../../aseba/codec.js';
import type { Bus, DriverModule } from '../driver-module.js';
import { loadProfile, type Profile } from '../profile.js';
import { profileByUsbId } from '../profile.js';
import { AsebaBus, CABLED_NODE } from './driver/bus.js';
import { connectThymio } from './driver/connect.js';
import { stopThymios } from './driver/stop.js';
import { THYMIO } from '../../models/built-in.js';

const MOBSYA = '0617';
const [CABLE, RADIO] = ['thymio2', 'thymio2-wireless'];
const DONGLE = { name: 'Thymio wireless dongle', nodeDescription: 'Wireless Thymio II' };

const LIST_NODES = encode({ type: 'listNodes', version: 5 });
/** Firmware up to 9 knows only this call. */
const DESCRIBE = encode({ type: 'getDescription', version: 4 });

export const THYMIO_DRIVER: DriverModule = {
  attach: (link, { clock, port }) =>
    Promise.resolve({ bus: thymioBus(new AsebaBus(link, clock), port?.profile) }),

  /** All that its makers sell counts as a Thymio, so that none of it is ever sent another robot's bytes. */
  recognisePort({ usb }) {
    const profile = usb && (profileByUsbId(usb) ?? (usb.vendor === MOBSYA ? loadProfile(CABLE) : undefined));
    if (profile?.robot !== THYMIO.type) return undefined;
    return profile.name === RADIO
      ? { profile, description: `${DONGLE.name}; --nodes lists its robots`, hub: DONGLE }
      : { profile, description: 'Thymio II on USB' };
  },

  probe: {
    call: (round) => (round === 0 ? LIST_NODES : Buffer.concat([LIST_NODES, DESCRIBE])),
    listener() {
      const decoder = new Decoder(({ type }) => type === 'nodePresent' || type === 'description');
      return (bytes) => decoder.push(bytes).some(({ type }) => type !== 'malformed');
    },
  },
};

function thymioBus(bus: AsebaBus, profileOfPort: Profile | undefined): Bus {
  const isKnownCable = profileOfPort?.radio === false;
  return {
    isClosed: () => bus.closed,
    hold: () => bus.hold(),
    discover: (seconds) => bus.discover(seconds),
    connect({ node, profile: given }, previous) {
      const suggestsRadio = (node ?? CABLED_NODE) !== CABLED_NODE;
      const profile = given ?? profileOfPort ?? loadProfile(suggestsRadio ? RADIO : CABLE);
      return connectThymio(bus, { profile, clock: bus.clock, nodeId: node, previous, isKnownCable });
    },
    stop: (node) => stopThymios(bus, node, isKnownCable),
    close: () => bus.close(),
  };
}
