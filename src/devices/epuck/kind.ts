import { onDemand, type RobotKind } from '../kind.js';
import { EPUCK_MODEL } from '../../models/epuck.js';

export const EPUCK: RobotKind = {
  title: 'e-puck',
  noun: 'an e-puck',
  model: EPUCK_MODEL,
  marker: { size: 6, height: 5 },
  hardware: {
    protocols: {
      asercom: {},
      'epuck2-ble': { onlyOver: 'ble' },
      'epuck2-wifi': { onlyOver: 'tcp', hasFewConnections: true },
    },
    stopsByItself: false,
    hasBluetooth: true,
    variants: ['epuck1', 'epuck2-wifi'],
    loadDriver: onDemand(async () => (await import('./driver-module.js')).EPUCK_DRIVER),
    loadEmulator: onDemand(async () => (await import('./emulator/epuck.js')).emulateEpuck),
  },
};
